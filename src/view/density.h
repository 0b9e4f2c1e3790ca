/* How much payload each part of a growing heap holds: the summary frames of a long trace. */
#ifndef SNUG_VIEW_DENSITY_H
#define SNUG_VIEW_DENSITY_H

#include "history.h"

/* More cells give the map a finer resolution, and make the page larger. */
enum { DENSITY_CELLS = 1024 };

/* All zeros is an empty heap. */
typedef struct density {
  unsigned cell_log2;
  int64_t payload[DENSITY_CELLS];
} density;

/* Makes the cells larger until they cover the heap. */
void density_cover(density *self, int64_t heap_size);

/* Counts a payload in if `sign` is 1, and out if it is -1. */
void density_count(density *self, int64_t address, int64_t size, int sign);

/* Appends a PIECE_SUMMARY for each cell of the heap. */
void density_snapshot(const density *self, int64_t heap_size, GArray *snapshot);

#endif
