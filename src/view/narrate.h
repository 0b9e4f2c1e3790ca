/* Says in words what an allocator did in one step, from how the heap changed. */
#ifndef SNUG_VIEW_NARRATE_H
#define SNUG_VIEW_NARRATE_H

#include "tracker.h"

/* A block as it lies in the heap. All zeros is no block. */
typedef struct placement {
  bool is_live;
  bool is_slot;
  int64_t address, size; /* of the payload */
  size_t born;           /* the moment */
  int64_t extent;        /* with tags and padding */
} placement;

typedef struct change {
  trace_op op;
  placement old, new;
  int64_t growth; /* of the heap */
  /* Its last two snapshots are from before and after the op. NULL if there are none such. */
  const tracker *structure;
} change;

/* Writes a sentence, and puts the numbers for its {amount} and {merged} in the step. Other
 * placeholders are {size} and {address} of the new block, {old_size} and {old_address} of the old,
 * and {growth}. With them, a few dozen sentences serve a million steps. */
void narrate(const change *what, GString *sentence, run_step *step);

#endif
