/* Best fit: the smallest free block that is large enough. Only an exact fit
 * ends the search before the end of the heap. */
#include "implicit.h"

static uint32_t best_fit(struct segment *segment, uint32_t size) {
  uint32_t best = 0, block = segment->first;
  while ((block = implicit_search(segment, block, segment->top, size))) {
    if (block_size(segment, block) == size)
      return block;
    if (!best || block_size(segment, block) < block_size(segment, best))
      best = block;
    block += block_size(segment, block);
  }
  return best;
}

const snug_strategy snug_implicit_best = {
    .policy = &snug_classic_policy,
    .find = best_fit,
};
