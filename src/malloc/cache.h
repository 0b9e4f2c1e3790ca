/* A thread's cache: for each class, a stack of free blocks that malloc and free use with no lock,
 * whichever arena and kind of slab the blocks came from.
 *
 *   | NULL | block | block | ... |      |
 *          ^ base                ^ top  ^ limit
 *
 * Only the owner writes a cache. Other threads read one for the statistics and to confirm a double
 * free; they hold caches_lock, as the owner does when it replaces a stack, and need no order among
 * the loads, so all are relaxed. A block passes between threads only through the program's own
 * synchronization or through an arena. */
#ifndef SNUG_CACHE_H
#define SNUG_CACHE_H

#include "blocks.h"

struct cache {
  /* First, since an offset makes its address a cycle later. On AMD's Zen 3 that was measured to
   * double the time of a tight loop over 16-byte blocks. */
  _Atomic(void **) top[CLASSES];
  void **limit[CLASSES];
  uint32_t reciprocal[CLASSES]; /* a copy, which free reaches with no further address */
  ptrdiff_t to_tick;            /* frees until the next call of cache_tick */
  struct arena *arena;
  struct link link; /* among all caches */
  uint16_t capacity[CLASSES];
  uint8_t misses[CLASSES]; /* calls that found no stack */
  size_t room;             /* bytes that the stacks can hold beyond their least size */
  size_t flushed;          /* bytes given back since the last refill */
  size_t frees;            /* since it last aged the arenas, with those up to the next tick */
  bool is_draining;        /* see cache_drain */
};

/* Never NULL: a thread without a cache has one whose stacks are both empty and full. */
extern THREAD_LOCAL struct cache *own_cache;
extern const struct cache no_cache;
extern struct lock caches_lock;
extern struct link *caches;

static inline struct cache *cache_of(struct link *link) {
  return (struct cache *)((char *)link - offsetof(struct cache, link));
}

static SNUG_HOT void **stack_base(const struct cache *cache, size_t class) {
  return cache->limit[class] - cache->capacity[class];
}

static SNUG_HOT size_t stack_count(const struct cache *cache, size_t class) {
  return (size_t)(relaxed_load(&cache->top[class]) - stack_base(cache, class));
}

static SNUG_HOT void *cache_pop(struct cache *cache, size_t class) {
  void **top = relaxed_load(&cache->top[class]);
  void *block = top[-1];
  if (unlikely(!block))
    return NULL;
  relaxed_store(&cache->top[class], top - 1);
  return block_clear_key(block);
}

/* Fails if the stack is full or the block has its key already. */
static SNUG_HOT bool cache_push(struct cache *cache, size_t class, void *block) {
  void **top = relaxed_load(&cache->top[class]);
  if (unlikely(top == cache->limit[class]) || unlikely(block_has_key(block)))
    return false;
  *top = block_set_key(block);
  relaxed_store(&cache->top[class], top + 1);
  return true;
}

/* The allocator's only clock: it lets the arenas give back what goes unused. */
void cache_tick(struct cache *cache);

/* True if a tick is due. */
static SNUG_HOT bool cache_count_frees(struct cache *cache, ptrdiff_t frees) {
  return unlikely((cache->to_tick -= frees) < 0);
}

/* A thread that has lately only freed may hold a block of each of many slabs that are otherwise
 * empty. It gives those back before a larger request can make the heap grow. */
static SNUG_HOT bool cache_only_frees(const struct cache *cache) {
  return cache->flushed > cache->room;
}

void cache_unpin(struct cache *cache);

struct cache *cache_create(struct arena *arena);
void cache_destroy(struct cache *cache);
/* Gives back all its blocks and stacks. */
void cache_empty(struct cache *cache);

/* For a stack that is empty, and one that is full. Either may leave it as it is. */
void cache_refill(struct cache *cache, size_t class);
void cache_overflow(struct cache *cache, size_t class);

bool caches_hold(const void *block);
/* Adds up the cached blocks of each class. */
void caches_count(size_t blocks[CLASSES]);
/* For the child of a fork, whose only thread has `own`, or NULL. */
void caches_after_fork(struct cache *own);

#endif
