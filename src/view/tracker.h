/* Turns successive snapshots of a heap into pieces with lifetimes, so that whatever stays the same
 * is stored once. */
#ifndef SNUG_VIEW_TRACKER_H
#define SNUG_VIEW_TRACKER_H

#include "history.h"

typedef struct tracker {
  GArray *pieces;       /* the run's, to which new ones are added */
  GArray *rows;         /* unsigned: those of the latest snapshot, by address */
  GArray *earlier_rows; /* those of the snapshot before */
} tracker;

tracker tracker_new(GArray *pieces);
void tracker_free(tracker *self);

/* `snapshot` holds pieces in the order of their addresses. */
void tracker_update(tracker *self, const GArray *snapshot, size_t moment);

/* The piece that holds an address in the latest snapshot or in the one before, or NULL. */
const piece *tracker_find(const tracker *self, int64_t address);
const piece *tracker_find_earlier(const tracker *self, int64_t address);

#endif
