/* First fit: the lowest free block that is large enough. Splinters gather at
 * the start of the heap, and every search walks past them. */
#include "implicit.h"

static uint32_t first_fit(struct segment *segment, uint32_t size) {
  return implicit_search(segment, segment->first, segment->top, size);
}

const snug_strategy snug_implicit_first = {
    .policy = &snug_classic_policy,
    .find = first_fit,
};
