/* A thread's cache: for each class, a stack of free blocks that malloc and free
 * use with no lock, whichever arena the blocks came from.
 *
 *   | NULL | block | block | ... |      |
 *          ^ base                ^ top  ^ limit
 *
 * Only the owner writes a cache. Other threads read one for the statistics and
 * to confirm a double free; they hold threads_lock, as the owner does when it
 * replaces a stack, and need no order among the loads, so all are relaxed.
 * A block passes between threads only through the program's own synchronization
 * or through an arena's lock. */
#ifndef SNUG_CACHE_H
#define SNUG_CACHE_H

#include "medium.h"

#pragma GCC visibility push(hidden)

enum {
  /* The last stack holds the slots of all classes whose own stacks are closed. */
  DRAIN = CLASSES,
  STACKS
};

struct cache {
  _Atomic(void **) top[STACKS];
  void **limit[STACKS];
  uint32_t reciprocal[CLASSES]; /* a copy, which free reaches with no further address */
  void **base[STACKS];
  uint16_t capacity[STACKS];         /* a closed stack has one, but its limit is its base */
  size_t scattered;                  /* bytes flushed to many slabs since the last refill */
  struct medium *medium;             /* NULL until it is needed */
  _Atomic uint8_t draining[CLASSES]; /* how many slots of each class the last stack holds */
  struct cache *next, **link;        /* among all caches */
};

/* Never NULL: a thread without a cache has one whose stacks are empty and full. */
extern THREAD_LOCAL struct cache *own_cache;
extern const struct cache no_cache;

static SNUG_HOT void *cache_pop(struct cache *cache, size_t stack) {
  void **top = relaxed_load(&cache->top[stack]);
  void *block = top[-1];
  if (unlikely(!block))
    return NULL;
  relaxed_store(&cache->top[stack], top - 1);
  *block_key_at(block) = 0;
  return block;
}

/* Fails if the stack is full or the block has its key already. */
static SNUG_HOT bool cache_push(struct cache *cache, size_t stack, void *block) {
  void **top = relaxed_load(&cache->top[stack]);
  if (unlikely(top == cache->limit[stack]) || unlikely(block_has_key(block)))
    return false;
  *block_key_at(block) = block_key(block);
  *top = block;
  relaxed_store(&cache->top[stack], top + 1);
  return true;
}

/* Takes a slot whose own stack is closed. Fails as cache_push does. */
static SNUG_HOT bool cache_drain(struct cache *cache, size_t class, void *block) {
  if (cache->limit[class] != cache->base[class] || !cache->capacity[class] ||
      !cache_push(cache, DRAIN, block))
    return false;
  relaxed_store(&cache->draining[class], (uint8_t)(relaxed_load(&cache->draining[class]) + 1));
  __builtin_prefetch(slab_of(block), 1);
  return true;
}

static inline size_t cache_count(const struct cache *cache, size_t stack) {
  return (size_t)(relaxed_load(&cache->top[stack]) - cache->base[stack]);
}

/* The slow paths, for a slot of `class`. */
void *cache_alloc_slot(size_t class);
void cache_free_slot(size_t class, void *block);

/* Returns this thread's cached blocks to their arenas. */
void cache_empty(void);

#pragma GCC visibility pop

#endif
