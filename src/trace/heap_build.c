#include "heap_build.h"

#include "region_allocator.h"

#include "heap/dispatch.h"

#ifndef HEAP_BUILD
#define HEAP_BUILD full_build
#endif

/* In the small build nothing but the first block's offset depends on the control block's size. The
 * full build's layout does, a little, so it is left with the larger size. */
static size_t wide_pointer_cost(const snug_heap_config *config) {
  size_t pointers = (sizeof(snug_heap) - offsetof(snug_heap, config)) / sizeof(void *);
  size_t narrow = offsetof(snug_heap, sharing) + sizeof(uint8_t) + 4 * pointers;
  uint32_t saved = SNUG_SMALL * (uint32_t)(sizeof(snug_heap) - narrow);
  uint32_t state = policy_for(config)->state_bytes(config, 0), mask = mask_for(config);
  return heap_first_block(state, mask) - heap_first_block(state - saved, mask);
}

const heap_build HEAP_BUILD = {
    .is_small = SNUG_SMALL,
    .tag_bits = SNUG_TAG_BITS,
    .strategies = strategy_table,
    .init = snug_heap_init,
    .calls = region_allocator,
    .wide_pointer_cost = wide_pointer_cost,
    .largest_buffer = SNUG_TAG_BITS == 16 ? 1 << 16 : SIZE_MAX,
};
