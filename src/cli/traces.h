/* Loads the traces that a command line names, and chooses the rules for them. On failure, each
 * function prints why and returns NULL. */
#ifndef SNUG_CLI_TRACES_H
#define SNUG_CLI_TRACES_H

#include "trace/read.h"

/* --rules, and what it was given; NULL without it. */
extern const GOptionEntry rules_options[];
extern const lab_rules *rules_option;

trace *traces_load_one(const char *path);

/* Each operand is a file, or a folder of *.rep and *.rep.gz files; with none, loads the bundled
 * traces. Skips, with a note, any that needs an emulated heap. The array is never empty. */
GPtrArray *traces_load(char **operands);

/* Those of --rules, else those that the headers imply, else the classic ones. */
const lab_rules *traces_rules(const GPtrArray *traces);

#endif
