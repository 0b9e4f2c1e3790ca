/* Where the live payloads lie: all that can be known of a heap without knowing its tags. */
#ifndef SNUG_LAB_CHECK_LAYOUT_H
#define SNUG_LAB_CHECK_LAYOUT_H

#include "lab/solution/trial.h"

/* A payload, or the gap between two. */
typedef struct layout_span {
  int64_t start, end;
  bool is_payload;
  uint32_t id; /* of a payload's block */
} layout_span;

/* The spans that tile the first `heap_size` bytes after `op_count` of the trial's steps, in order.
 * Gaps and payloads alternate, starting and ending with a gap; a gap may be empty. */
GArray *layout_after(const trial *run, size_t op_count, uint64_t heap_size);

/* The span that holds an offset, or NULL. */
const layout_span *layout_find(const GArray *spans, int64_t offset);

/* The largest gap before an op, if it has ample room for that request. Else an empty one. */
layout_span layout_gap_for(const trial *run, size_t op, uint64_t heap_size);

/* If the heap ran out although a gap had ample room for the request: that gap. Else an
 * empty one. */
layout_span layout_unused_gap(const trial *failure);

#endif
