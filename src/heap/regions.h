/* What regions.c offers to the other ways of getting a heap: making segments of memory. */
#ifndef SNUG_REGIONS_H
#define SNUG_REGIONS_H

#include "general.h"

bool snug_config_is_valid(const snug_heap_config *config);

/* The offset of a segment's first block. `fixed_size` is 0 for one that grows. */
uint32_t snug_region_first_block(const snug_heap_config *config, uint32_t fixed_size);

/* Enough memory for a segment that holds `bytes` of blocks, however it is aligned. */
size_t snug_region_bytes(const snug_heap_config *config, size_t bytes, bool grows);

/* The same for a further segment, which must serve one block of `bytes`. */
static inline size_t region_bytes_for(const snug_heap_config *config, size_t bytes, bool grows) {
  const struct policy *policy = policy_for(config);
  return snug_region_bytes(config, policy->span ? policy->span(bytes) : bytes, grows);
}

/* Makes a heap of the memory, or returns NULL. */
snug_heap *snug_region_start(const snug_heap_config *config, const struct heap_calls *calls,
                             void *memory, size_t size, bool grows);

/* Puts the memory after `heap` in its list, and returns its first segment or NULL. */
snug_heap *snug_region_add(snug_heap *heap, void *memory, size_t size, bool grows);

/* Takes the empty segment after `before` out of the list that begins with `heap`. */
void snug_region_drop_next(snug_heap *heap, snug_heap *before);

#endif
