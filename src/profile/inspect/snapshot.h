/* The state of another process's heap, from the counters that the drop-in keeps anyway. */
#ifndef SNUG_PROFILE_INSPECT_SNAPSHOT_H
#define SNUG_PROFILE_INSPECT_SNAPSHOT_H

#include "target.h"

#include "profile/sites/profile.h"

#include <snug/malloc.h>

/* A row for each class, and then for each power of two from 2 KiB to 256 TiB. */
enum { SIZE_ROWS = SNUG_MALLOC_CLASSES + 49 - FIRST_COUNTED_POWER };

/* Blocks of more than the row before's size, and up to this one's. All but the count are bytes. */
typedef struct size_row {
  size_t size, live_blocks, live, cached, free;
} size_row;

/* Sizes are in bytes. */
typedef struct snapshot {
  int process;
  char *command;
  gint64 time; /* monotonic, in microseconds */
  snug_malloc_stats stats;
  size_t slab_free; /* free slots in slabs of one size */
  size_t holes;     /* the rest of the pages in use: gaps between blocks, and bookkeeping */
  size_t refusals;
  size_t process_resident, process_files, process_swapped;
  size_row sizes[SIZE_ROWS];
  heap_profile *profile; /* NULL unless the process is being profiled */
} snapshot;

/* No lock is taken, so the figures of a busy process are from slightly different moments. Without
 * `names`, the profile is left out. Returns NULL if the process has ended. */
snapshot *snapshot_take(const target *process, symbolizer *names);
void snapshot_free(snapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snapshot, snapshot_free)

/* A difference that stops at 0, for counts that were read at different moments. */
static inline size_t less_by(size_t value, size_t part) {
  return value - MIN(value, part);
}

#endif
