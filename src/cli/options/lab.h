/* The options that say how an allocator is run and scored. */
#ifndef SNUG_CLI_OPTIONS_LAB_H
#define SNUG_CLI_OPTIONS_LAB_H

#include "lab/settings.h"

#include <glib.h>

/* What the four lists below were given. */
extern lab_settings lab_options;

extern const GOptionEntry rules_options[];      /* --rules */
extern const GOptionEntry reference_options[];  /* --reference */
extern const GOptionEntry heap_limit_options[]; /* --heap-limit */
extern const GOptionEntry solution_options[];   /* --bits, --timeout, --handout and --adapter */

/* --mm, and what it was given; NULL without it. */
extern const GOptionEntry mm_options[];
extern char *mm_option;

/* For a subcommand that takes --mm: if one of the solution_options came without it, prints so and
 * returns false. */
bool solution_options_agree(void);

#endif
