/* Allocating and freeing a block of any kind: the two fast paths, and the calls behind them. A
 * failure is NULL with errno set to ENOMEM. */
#ifndef SNUG_ALLOC_H
#define SNUG_ALLOC_H

#include "cache.h"

/* `alignment` is a power of two. */
void *alloc_aligned(size_t bytes, size_t alignment);
void *alloc_zeroed(size_t bytes);
void *alloc_slowly(size_t bytes);
void free_slowly(void *pointer);
/* For when the cache's countdown has run out, at a push on the stack of `class`, or else 0. */
void free_tick(size_t class);
/* These two take no NULL. */
void *alloc_resize(void *pointer, size_t bytes);
size_t alloc_usable(const void *pointer);

/* A cached block, or NULL. */
static SNUG_HOT void *alloc_cached(size_t bytes) {
  return unlikely(bytes > MAX_SLOT) ? NULL : cache_pop(own_cache, class_for(bytes));
}

static SNUG_HOT void *alloc_block(size_t bytes) {
  void *block = alloc_cached(bytes);
  return unlikely(!block) ? alloc_slowly(bytes) : block;
}

/* A block that is in no uniform slab has class 0, whose stack is always full. */
static SNUG_HOT void free_block(void *pointer) {
  if (!unlikely(!in_area(pointer))) {
    struct cache *cache = own_cache;
    uint32_t entry = relaxed_load(map_entry(pointer));
    if (!unlikely(!entry_has_slot(entry, pointer, cache->reciprocal)) &&
        !unlikely(!cache_push(cache, entry_class(entry), pointer))) {
      if (cache_count_frees(cache, 1))
        free_tick(entry_class(entry));
      return;
    }
  }
  if (pointer)
    free_slowly(pointer);
}

#endif
