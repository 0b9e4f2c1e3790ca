/* A created heap, and the mappings of its segments.
 *
 *   first mapping   | struct created | padding | segment ... | -> grows upwards
 *   any other       | segment ... |
 *
 * A segment ends where its mapping does. Only one grows at a time, and a heap gets another when
 * that one reaches 4 GiB or meets a foreign mapping. Regions that the caller added are in the same
 * list; they were laid out for a fixed size, which tells them from the heap's own. */
#ifndef SNUG_OS_HEAP_SEGMENTS_H
#define SNUG_OS_HEAP_SEGMENTS_H

#include "../../heap/pager.h"
#include "mapping.h"

/* The least that a heap maps at a time. More: fewer system calls in a small heap, for more address
 * space. Pages that are mapped take no memory until they are used. */
enum { LEAST_STEP = 256 << 10 };

struct created {
  struct paged_config paged;
  const snug_heap *first;
  size_t room; /* what the limit still allows, in whole pages */
  size_t loan; /* see spares.h */
};

static inline struct created *created_of(const snug_heap *heap) {
  return (struct created *)paged_of(heap);
}

static inline bool segment_is_own(const snug_heap *heap) {
  return heap->growth != GROWTH_NONE;
}

struct mapping snug_segment_mapping(const snug_heap *heap);

/* The two steps of growth in struct heap_source. */
bool snug_segment_extend(snug_heap *heap, uint32_t missing);
snug_heap *snug_segment_add(snug_heap *first, size_t bytes);

/* Unmaps the segments that are empty, and the top of the one that grows but for `keep` bytes. */
void snug_segments_shrink(snug_heap *first, size_t keep);

#endif
