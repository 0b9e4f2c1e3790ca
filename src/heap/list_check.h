/* The check of one free list, for every index that is made of lists. */
#ifndef SNUG_LIST_CHECK_H
#define SNUG_LIST_CHECK_H

#include "list.h"
#include "strategy.h"

/* The number of the list on which a free block of `size` belongs. */
typedef uint32_t list_chooser(const struct segment *segment, uint32_t size);

/* Checks list number `list` of those whose heads are at `heads`. `choose` is NULL where there
 * is one list. With a link back that agrees at each step, a list cannot loop. */
static inline const char *list_check(const struct segment *segment, uint32_t heads, uint32_t list,
                                     list_chooser *choose, struct audit *audit) {
  for (uint32_t at = heads + list * TAG_BYTES, block; (block = list_next(segment, at));
       at = block) {
    if (!segment_holds(segment, block) || list_back(segment, block) != at)
      return audit_fault(audit, at, "a free list's links agree in both directions");
    if (block_is_used(segment, block) ||
        (choose && choose(segment, block_size(segment, block)) != list))
      return audit_fault(audit, block, "a list holds only free blocks of its sizes");
    audit_count(audit, block);
  }
  return NULL;
}

#endif
