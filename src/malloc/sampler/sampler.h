/* Chooses the allocations that the profile counts. One of `size` bytes is sampled with the chance
 * size / rate, or for certain if it is larger than the rate.
 *
 * The fast paths count no bytes, also while this is on. Instead the draw for a small block is made
 * when an entry joins a thread's stack, since each entry serves one allocation at most. An entry
 * that is chosen becomes a hole:
 *
 *   | NULL | block | NULL | block | block |
 *          ^ base                         ^ top
 *
 * To malloc a hole looks like the end of the stack, so it takes its slow path, which samples that
 * allocation. Entries come from refills, which are slow already, and from frees. To catch a free
 * at random, the sampler shortens the countdown to the cache's next tick.
 *
 * A sampled block is in no uniform slab, so its free takes the slow path too. */
#ifndef SNUG_SAMPLER_SAMPLER_H
#define SNUG_SAMPLER_SAMPLER_H

#include "../cache.h"
#include "holes.h"

#pragma GCC visibility push(hidden)

/* Starts the profile if the settings ask for one. The other calls need sampler_is_on. */
void sampler_start_if_set(void);

/* In place of a refill, for a small request that the thread's cache did not serve. Gives a block,
 * sampled or not, or NULL if the request is to be served past the cache. */
void *sampler_alloc_small(size_t bytes);

/* Draws for a block, or NULL, that came from no thread's cache; and returns it. */
void *sampler_offer(void *block, size_t bytes);

/* To call before a block is freed or resized on a slow path. True if it was a sampled one. */
bool sampler_forget(const void *block);

/* In place of cache_tick. `class` is that of the stack that was just pushed on, or 0. */
void sampler_tick(struct cache *cache, size_t class);

static SNUG_HOT void *sampled(void *block, size_t bytes) {
  return sampler_is_on() ? sampler_offer(block, bytes) : block;
}

#pragma GCC visibility pop

#endif
