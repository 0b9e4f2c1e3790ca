/* The options that say where a result goes, and in which form. */
#ifndef SNUG_CLI_OPTIONS_OUTPUT_H
#define SNUG_CLI_OPTIONS_OUTPUT_H

#include "io/output.h"

/* -o FILE and --force. */
extern const GOptionEntry output_options[];
extern char *output_path; /* NULL without -o */

/* The output_flags that --force stands for. */
unsigned output_flags(void);

/* --json. */
extern const GOptionEntry json_options[];
extern gboolean json_option;

#endif
