/* Writes a history as text: for each operation, what happened and one line of blocks. */
#ifndef SNUG_CLI_VIEW_TERMINAL_H
#define SNUG_CLI_VIEW_TERMINAL_H

#include "history.h"

/* Longer traces are no use as text: each line would be many screens wide. */
enum { TERMINAL_MAX_OPS = 1000 };

/* Prints one moment after the first to standard output. Every moment must be linked. */
void terminal_print(const heap_history *history, size_t moment);

#endif
