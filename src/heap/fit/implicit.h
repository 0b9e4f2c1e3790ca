/* The implicit list: no index at all, only the sizes in the tags, which lead
 * from each block to the next. */
#ifndef SNUG_FIT_IMPLICIT_H
#define SNUG_FIT_IMPLICIT_H

#include "classic.h"

/* The first free block of `size` or more from `block` up to `end`, or 0. */
static inline uint32_t implicit_search(const struct segment *segment, uint32_t block, uint32_t end,
                                       uint32_t size) {
  for (; block < end; block += block_size(segment, block))
    if (!block_is_used(segment, block) && block_size(segment, block) >= size)
      return block;
  return 0;
}

#endif
