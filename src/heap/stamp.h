/* The stamp of a heap that can be attached: what marks the memory as a heap, and its root.
 *
 * Such a heap is stored data, and docs/arenas.md gives its layout. That includes the control block,
 * the tags and all the structures of default/state.h. Whoever changes one of them must raise
 * STAMP_VERSION, and keep a way to open the heaps in tests/arenas/stored. The stamp's place and
 * its first three fields never change, so that any version can tell any other. */
#ifndef SNUG_STAMP_H
#define SNUG_STAMP_H

#include "control.h"

struct SNUG_OVERLAY stamp {
  char magic[8];
  uint16_t version; /* in the other byte order, it reads as another version */
  uint16_t pointer_bytes;
  uint32_t interruptions;
  uint64_t size; /* of all the segments */
  uint64_t root; /* an offset from the first, or 0 */
};

/* The stamp lies between the default strategy's state and its table. */
enum { STAMP_VERSION = 1, STAMP_OFFSET = 168, STAMP_END = STAMP_OFFSET + sizeof(struct stamp) };

#define STAMP_MAGIC "snugheap"

static inline struct stamp *stamp_of(const snug_heap *first) {
  return (struct stamp *)segment_at(&first->segment, STAMP_OFFSET);
}

static inline bool heap_has_stamp(const snug_heap *first) {
  return SNUG_HOSTED && first->sharing != SHARING_NONE;
}

/* Keeps the compiler from moving a store across this point. That is enough against the death of a
 * process, since the processor completes every store that it has begun. */
static SNUG_TINY void order_stores(void) {
#if SNUG_HOSTED
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
#endif
}

/* Stamps a new heap, whose stamp is all zeros. */
static inline void stamp_write(snug_heap *first) {
  struct stamp *stamp = stamp_of(first);
  stamp->version = STAMP_VERSION;
  stamp->pointer_bytes = sizeof(void *);
  for (const snug_heap *each = first; each; each = heap_next(each))
    stamp->size += each->segment.end;
  first->sharing = SHARING_PRIVATE;
  order_stores();
  memcpy(stamp->magic, STAMP_MAGIC, sizeof stamp->magic);
}

#endif
