/* Explicit lists: free blocks linked through their payloads (see list.h), so
 * that a search passes no used block. The heads are in the control block. */
#ifndef SNUG_FIT_EXPLICIT_H
#define SNUG_FIT_EXPLICIT_H

#include "../list.h"
#include "strategy.h"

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
  if (block == segment->top || block_is_used(segment, block))
    return;
  uint32_t next = list_next(segment, block), back = list_back(segment, block);
  description->links[0] = next ? segment_at(segment, next) : NULL;
  description->links[1] = back < segment->first ? NULL : segment_at(segment, back);
}

/* Checks the list at `head`, whose blocks have from `least` to `most` bytes.
 * With a link back that agrees at each step, a list cannot loop. */
static inline const char *explicit_check(const struct segment *segment, uint32_t head,
                                         uint32_t least, uint32_t most, struct audit *audit) {
  audit->where = head;
  for (uint32_t block; (block = list_next(segment, audit->where));) {
    if (!segment_holds(segment, block) || list_back(segment, block) != audit->where)
      return "a free list's links agree in both directions";
    audit->where = block;
    if (block_is_used(segment, block) || block_size(segment, block) - least > most - least)
      return "a list holds only free blocks of its sizes";
    audit_count(audit, block);
  }
  return NULL;
}

/* segregated.c: a list for each power of two, which is also buddy's index. */
enum { SEGREGATED_LISTS = 28 }; /* from 2^4 to 2^31 */
uint32_t snug_segregated_find(struct segment *segment, uint32_t size);
void snug_segregated_add(struct segment *segment, uint32_t block, uint32_t size);
const char *snug_segregated_check(const struct segment *segment, struct audit *audit);

#endif
