/* When a cache fills, empties, grows and shrinks. */
#include "cache.h"

#include "budget.h"
#include "threads.h"

enum {
  /* A stack starts small and doubles each time it runs empty or over, up to a
   * number of bytes and of blocks: fewer trips to an arena, for more memory
   * that only one thread can use. */
  MIN_STACK = 4,
  MAX_STACK = 1024,
  STACK_BYTES = 32 * 1024,
  /* A thread that only frees, and to many slabs, would end with each cached block
   * keeping a slab from being released. After so many bytes it closes each stack
   * that runs over, and later all; a malloc of the class opens it again. Closed
   * stacks share one short one. */
  CLOSE_SOME_BYTES = 128 * 1024,
  CLOSE_ALL_BYTES = 1024 * 1024,
  DRAIN_STACK = 32,
  DRAIN_PAGE_BYTES = 256 * 1024, /* each of its blocks may pin a page, and pages may be large */
  SCATTERED_RUN = 4              /* blocks are scattered if fewer than this in a row share a slab */
};

static void *const empty_stack[2];

#define EMPTY_STACKS                                                                               \
  { [0 ... STACKS - 1] = (void **)empty_stack + 1 }
const struct cache no_cache = {.top = EMPTY_STACKS, .limit = EMPTY_STACKS, .base = EMPTY_STACKS};
THREAD_LOCAL struct cache *own_cache = (struct cache *)&no_cache;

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
  if (stack < CLASSES)
    relaxed_add(&budget.cache_room, (capacity - cache->capacity[stack]) * stack * ALIGNMENT);
  lock_take(&threads_lock);
  cache->base[stack] = base;
  cache->limit[stack] = base + capacity;
  cache->capacity[stack] = (uint16_t)capacity;
  relaxed_store(&cache->top[stack], base + count);
  lock_leave(&threads_lock);
  if (old != no_cache.base[stack])
    threads_free(old - 1);
}

/* For a class's stack that is at most half full: doubles it if it may be larger,
 * and halves it if it must not be so large. */
static SNUG_HOT void stack_adapt(struct cache *cache, size_t class) {
  size_t capacity = cache->capacity[class], held = capacity * class * ALIGNMENT;
  if (capacity < MIN_STACK || (2 * capacity <= MAX_STACK && 2 * held <= thread_growth(STACK_BYTES)))
    stack_resize(cache, class, at_least(2 * capacity, MIN_STACK));
  else if (capacity > MIN_STACK && held > thread_share(STACK_BYTES))
    stack_resize(cache, class, capacity / 2);
}

/* Frees the `count` oldest blocks of a stack, and says if they were scattered. */
static bool stack_flush(struct cache *cache, size_t stack, size_t count) {
  void **base = cache->base[stack];
  size_t rest = cache_count(cache, stack) - count, runs = slabs_give(base, count);
  if (count) {
    memmove(base, base + count, rest * sizeof *base);
    relaxed_store(&cache->top[stack], base + rest);
  }
  return runs > 1 + count / SCATTERED_RUN;
}

static void stack_close(struct cache *cache, size_t stack) {
  stack_flush(cache, stack, cache_count(cache, stack));
  cache->limit[stack] = cache->base[stack];
}

static void count_scattered(struct cache *cache, size_t bytes) {
  if (cache->scattered < CLOSE_ALL_BYTES && cache->scattered + bytes >= CLOSE_ALL_BYTES)
    for (size_t class = 1; class < CLASSES; class ++)
      stack_close(cache, class);
  cache->scattered += bytes;
}

static void drain_flush(struct cache *cache) {
  size_t bytes = 0, count = cache_count(cache, DRAIN);
  for (size_t each = 0; each < count; each++) {
    size_t class = entry_class(slab_entry(cache->base[DRAIN][each]));
    relaxed_store(&cache->draining[class], 0);
    bytes += class * ALIGNMENT;
  }
  stack_flush(cache, DRAIN, count);
  count_scattered(cache, bytes);
}

static bool drain_push(struct cache *cache, size_t class, void *block) {
  if (!cache->capacity[DRAIN])
    stack_resize(
        cache, DRAIN,
        at_least(thread_share(at_most(DRAIN_STACK, DRAIN_PAGE_BYTES >> os_page_shift)), 1));
  else if (cache_count(cache, DRAIN) == cache->capacity[DRAIN])
    drain_flush(cache);
  return cache_drain(cache, class, block);
}

void cache_empty(void) {
  struct cache *cache = own_cache;
  if (cache == &no_cache)
    return;
  drain_flush(cache);
  for (size_t stack = 0; stack < STACKS; stack++)
    if (cache->capacity[stack]) {
      stack_close(cache, stack);
      stack_resize(cache, stack, 0);
    }
  cache->scattered = 0;
  medium_empty();
}

void *cache_alloc_slot(size_t class) {
  struct cache *cache = thread_cache();
  if (cache)
    stack_adapt(cache, class);
  if (!cache || !cache->capacity[class]) {
    void *block = NULL;
    if (slabs_take(thread_arena(), class, &block + 1, 1))
      *block_key_at(block) = 0;
    return block;
  }
  void **base = cache->base[class];
  size_t wanted = cache->capacity[class] / 2U;
  size_t count = slabs_take(thread_arena(), class, base + wanted, wanted);
  if (count < wanted)
    memmove(base, base + wanted - count, count * sizeof *base);
  relaxed_store(&cache->top[class], base + count);
  cache->limit[class] = base + cache->capacity[class];
  cache->scattered = 0;
  return cache_pop(cache, class);
}

/* Makes room in a class's stack that is full, or closes it. */
static void stack_overflow(struct cache *cache, size_t class) {
  size_t half = cache->capacity[class] / 2U;
  bool scattered = stack_flush(cache, class, half + (half > 0));
  if (cache->scattered >= CLOSE_SOME_BYTES)
    stack_close(cache, class);
  else
    stack_adapt(cache, class);
  if (scattered && !budget_could_keep_all())
    count_scattered(cache, half * class * ALIGNMENT);
}

void cache_free_slot(size_t class, void *block) {
  struct cache *cache = thread_cache();
  if (cache) {
    if (cache_count(cache, class) == cache->capacity[class])
      stack_overflow(cache, class);
    if (cache_push(cache, class, block) || drain_push(cache, class, block))
      return;
  }
  *block_key_at(block) = block_key(block);
  slabs_give(&block, 1);
}
