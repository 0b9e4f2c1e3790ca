/* Writes a film as text: for each operation, what happened and one line of blocks. */
#ifndef SNUG_CLI_VIEW_LINES_H
#define SNUG_CLI_VIEW_LINES_H

#include "film.h"

/* Longer traces are no use as text: each line would be many screens wide. */
enum { LINES_MAX_OPS = 1000 };

/* Prints one moment after the first to standard output. Every moment must be linked. */
void lines_print(const film *reel, size_t moment);

#endif
