/* When a cache fills, empties, grows and shrinks. */
#include "cache.h"

#include "threads.h"

#ifndef X_SB
#define X_SB 32
#endif
#ifndef X_MS
#define X_MS 256
#endif
#ifndef X_MB
#define X_MB 1024
#endif
#ifndef X_MD
#define X_MD 8
#endif
enum {
  /* A stack starts small and doubles each time it runs empty or over, up to a
   * number of bytes and of blocks: fewer trips to an arena, for more memory
   * that only one thread can use. */
  MIN_STACK = 4,
  MAX_STACK = X_MS,
  STACK_BYTES = X_SB * 1024,
  MEDIUM_STACK = X_MD,
  MEDIUM_BYTES = X_MB * 1024,
  LONE_MEDIUM_BYTES = 64 * 1024, /* the only thread pays for no lock, and gains less */
  /* Those bytes hold for this many threads; more share the same total. */
  FULL_CACHES = 8,
  /* A flush that all but empties this many bytes of slabs shows that each cached
   * block would keep a slab from being released. The class then goes uncached. */
  PINNED_BYTES = 128 * 1024
};

static void *const empty_stack[2];

#define EMPTY_STACKS                                                                               \
  { [0 ... STACKS - 1] = (void **)empty_stack + 1 }
const struct cache no_cache = {.top = EMPTY_STACKS, .limit = EMPTY_STACKS, .base = EMPTY_STACKS};
THREAD_LOCAL struct cache *own_cache = (struct cache *)&no_cache;

static size_t stack_capacity(const struct cache *cache, size_t stack) {
  return (size_t)(cache->limit[stack] - cache->base[stack]);
}

static size_t share_of(size_t bytes) {
  size_t caches = threads_with_cache();
  return caches <= FULL_CACHES ? bytes : bytes * FULL_CACHES / caches;
}

/* Gives a stack another capacity, which its blocks fit in; or leaves it, for want of memory. */
static SNUG_COLD void stack_resize(struct cache *cache, size_t stack, size_t capacity) {
  void **old = cache->base[stack], **base = no_cache.base[stack];
  size_t count = cache_count(cache, stack);
  if (capacity) {
    if (!(base = threads_alloc((capacity + 1) * sizeof *base)))
      return;
    *base++ = NULL;
    memcpy(base, old, count * sizeof *base);
  }
  lock_take(&threads_lock);
  cache->base[stack] = base;
  cache->limit[stack] = base + capacity;
  relaxed_store(&cache->top[stack], base + count);
  lock_leave(&threads_lock);
  if (old != no_cache.base[stack])
    threads_free(old - 1);
}

/* Doubles a class's stack if it may be larger, and halves it if it must not be
 * so large and its blocks fit. */
static void stack_adapt(struct cache *cache, size_t class) {
  size_t capacity = stack_capacity(cache, class), size = class * ALIGNMENT;
  size_t bytes = share_of(STACK_BYTES);
  if (capacity < MIN_STACK || (2 * capacity <= MAX_STACK && 2 * capacity * size <= bytes))
    stack_resize(cache, class, at_least(2 * capacity, MIN_STACK));
  else if (capacity > MIN_STACK && capacity * size > bytes &&
           cache_count(cache, class) < capacity / 2)
    stack_resize(cache, class, capacity / 2);
}

/* Frees the `count` oldest blocks of a stack; returns what slabs_give does. */
static size_t stack_flush(struct cache *cache, size_t stack, size_t count) {
  void **base = cache->base[stack];
  size_t rest = cache_count(cache, stack) - count, thinned = 0;
  if (stack < CLASSES)
    thinned = slabs_give(base, count);
  else
    for (size_t each = 0; each < count; each++) {
      relaxed_store(&cache->medium_bytes,
                    relaxed_load(&cache->medium_bytes) - tagged_size(base[each]));
      arena_free(base[each]);
    }
  memmove(base, base + count, rest * sizeof *base);
  relaxed_store(&cache->top[stack], base + rest);
  return thinned;
}

static void stack_close(struct cache *cache, size_t stack) {
  if (stack_capacity(cache, stack)) {
    stack_flush(cache, stack, cache_count(cache, stack));
    stack_resize(cache, stack, 0);
  }
}

void cache_empty(void) {
  for (size_t stack = 0; stack < STACKS; stack++)
    stack_close(own_cache, stack);
}

void *cache_alloc_slot(size_t class) {
  struct cache *cache = thread_cache();
  if (cache) {
    cache->draining[class] = false;
    stack_adapt(cache, class);
  }
  if (!cache || !stack_capacity(cache, class)) {
    void *block = NULL;
    if (slabs_take(thread_arena(), class, &block + 1, 1))
      *block_key_at(block) = 0;
    return block;
  }
  if (!cache_count(cache, class)) {
    void **base = cache->base[class];
    size_t wanted = stack_capacity(cache, class) / 2;
    size_t count = slabs_take(thread_arena(), class, base + wanted, wanted);
    if (count < wanted)
      memmove(base, base + wanted - count, count * sizeof *base);
    relaxed_store(&cache->top[class], base + count);
  }
  return cache_pop(cache, class);
}

void cache_free_slot(size_t class, void *block) {
  struct cache *cache = thread_cache();
  if (cache && !cache->draining[class]) {
    stack_adapt(cache, class);
    size_t count = cache_count(cache, class);
    if (count && count == stack_capacity(cache, class) &&
        stack_flush(cache, class, count / 2) >= PINNED_BYTES) {
      cache->draining[class] = true;
      stack_close(cache, class);
    }
    if (cache_push(cache, class, block))
      return;
  }
  *block_key_at(block) = block_key(block);
  slabs_give(&block, 1);
}

static size_t medium_stack(uint32_t size) {
  uint32_t exponent = highest_bit(size / MAX_SLOT);
  return CLASSES + (exponent << MEDIUM_BITS) +
         (size / (MAX_SLOT >> MEDIUM_BITS) >> exponent) % (1 << MEDIUM_BITS);
}

void *cache_alloc_medium(uint32_t size) {
  struct cache *cache = own_cache;
  size_t stack = medium_stack(size);
  /* The newest block of the request's own stack, if it fits; any of the next does. */
  void *block = relaxed_load(&cache->top[stack])[-1];
  if ((!block || tagged_size(block) < size) && ++stack == STACKS)
    return NULL;
  if ((block = cache_pop(cache, stack)))
    relaxed_store(&cache->medium_bytes, relaxed_load(&cache->medium_bytes) - tagged_size(block));
  return block;
}

bool cache_free_medium(void *block, uint32_t size) {
  struct cache *cache = thread_cache();
  size_t stack = medium_stack(size);
  size_t most = ONLY_THREAD ? LONE_MEDIUM_BYTES : share_of(MEDIUM_BYTES);
  if (!cache || relaxed_load(&cache->medium_bytes) + size > most)
    return false;
  if (unlikely(!stack_capacity(cache, stack)))
    stack_resize(cache, stack, MEDIUM_STACK);
  if (!cache_push(cache, stack, block))
    return false;
  relaxed_store(&cache->medium_bytes, relaxed_load(&cache->medium_bytes) + size);
  return true;
}
