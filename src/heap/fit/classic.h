/* What the classic strategies share. All but buddy have one policy: the engine,
 * in classic.c. Buddy has its own, and borrows some of these steps. */
#ifndef SNUG_FIT_CLASSIC_H
#define SNUG_FIT_CLASSIC_H

#include "../strategy.h"

enum { CLASSIC_SETTINGS = SNUG_TEXTBOOK | SNUG_DEFER_COALESCING };

extern const struct policy snug_classic_policy;

uint32_t snug_classic_state_bytes(const snug_heap_config *config, uint32_t fixed_size);
uint32_t snug_classic_size_for(const struct segment *segment, size_t bytes);
void snug_classic_set_used(struct segment *segment, uint32_t block, uint32_t size,
                           bool follows_used);
bool snug_classic_reserve(struct segment *segment, uint32_t size);

/* The largest block that `size` free bytes at `block` can yield. */
typedef uint32_t classic_yield(const struct segment *segment, uint32_t block, uint32_t size);

/* The largest request that would succeed, found by a walk over the blocks. */
size_t snug_classic_largest(const struct segment *segment, classic_yield *yield);

#endif
