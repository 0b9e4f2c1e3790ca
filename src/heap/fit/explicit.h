/* Explicit lists: free blocks linked through their payloads (see list.h), so
 * that a search passes no used block. The heads are in the control block. */
#ifndef SNUG_FIT_EXPLICIT_H
#define SNUG_FIT_EXPLICIT_H

#include "../list_check.h"
#include "classic.h"

/* The first block of `size` or more on the list at `head`, or 0. */
static inline uint32_t explicit_search(const struct segment *segment, uint32_t head,
                                       uint32_t size) {
  uint32_t block = list_next(segment, head);
  while (block && block_size(segment, block) < size)
    block = list_next(segment, block);
  return block;
}

static inline void explicit_remove(struct segment *segment, uint32_t block) {
  list_remove(segment, block);
}

static inline void explicit_describe(const struct segment *segment, uint32_t block,
                                     snug_block *description) {
  if (block != segment->top && !block_is_used(segment, block))
    list_describe(segment, block, 0, segment->first / TAG_BYTES, description);
}

/* segregated.c: a list for each power of two, which is also buddy's index. */
enum { SEGREGATED_LISTS = 28 }; /* from MIN_BLOCK up */
uint32_t snug_segregated_find(struct segment *segment, uint32_t size);
void snug_segregated_add(struct segment *segment, uint32_t block, uint32_t size);
const char *snug_segregated_check(const struct segment *segment, struct audit *audit);

#endif
