/* Loads the traces that a command line names, and chooses the rules for them. On failure, each
 * function prints why and returns NULL. */
#ifndef SNUG_TRACE_LOAD_H
#define SNUG_TRACE_LOAD_H

#include "read.h"

trace *traces_load_one(const char *path);

/* Each operand is a file, or a folder whose traces are all taken; with none, loads the bundled
 * traces. Skips, with a note, any that needs an emulated heap. The array is never empty. */
GPtrArray *traces_load(char **operands);

/* `chosen` unless that is NULL, else the rules that the headers imply, else the classic ones. */
const lab_rules *traces_rules(const GPtrArray *traces, const lab_rules *chosen);

#endif
