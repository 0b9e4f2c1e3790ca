/* Writes a history as text: for each operation, what happened and one line of blocks. */
#ifndef SNUG_VIEW_TERMINAL_H
#define SNUG_VIEW_TERMINAL_H

#include "history.h"

/* Longer traces are no use as text: each line would be many screens wide. */
enum { TERMINAL_MAX_OPS = 1000 };

/* Prints each operation from number `first` on to standard output; if `stepping`, waits for Enter
 * after each. Every moment must be linked. */
void terminal_print(const heap_history *history, size_t first, bool stepping);

#endif
