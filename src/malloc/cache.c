/* When a cache fills, empties, grows and shrinks. */
#include "cache.h"

#include "sampler/holes.h"

/* All caches together have this much room, and a share of the memory in use. More: fewer trips to
 * an arena, for more memory that only one thread can use. */
#define CACHES_ROOM (4 * MIB)

enum {
  ROOM_SHARE = 32,
  /* A stack doubles each time that it runs empty or over, up to a number of blocks and of bytes.
   * The least, about as many blocks as glibc caches, needs no room. A class gets it after as many
   * calls, which cost about as much as making the stack and emptying it. */
  LEAST_STACK = 8,
  MAX_STACK = 4096,
  STACK_BYTES = 128 * 1024,
  /* The most that one trip to an arena moves. A stack outgrows two such batches only in a thread
   * that frees and allocates by turns. */
  BATCH_BYTES = 16 * 1024,
  /* Frees from one tick to the next. Fewer: memory goes back sooner, for more time spent. */
  TICK = 16384,
  DRAIN_TICK_BYTES =
      256 * 1024 /* the most that a draining cache keeps resident, at a page a block */
};

static void *const empty_stack[2];

#define EMPTY_STACKS                                                                               \
  { [0 ... CLASSES - 1] = (void **)empty_stack + 1 }
const struct cache no_cache = {.top = EMPTY_STACKS, .limit = EMPTY_STACKS};
THREAD_LOCAL struct cache *own_cache = (struct cache *)&no_cache;

struct lock caches_lock;
struct link *caches;
static _Atomic size_t caches_room;

static void caches_enter(void) {
  count_event(SHARED_WRITE);
  lock_take(&caches_lock);
}

static size_t stack_room(size_t class, size_t capacity) {
  return excess(capacity, LEAST_STACK) * (class * ALIGNMENT + sizeof(void *));
}

/* Gives a stack another capacity, which its blocks fit in; or leaves it, for want of memory. */
static SNUG_COLD void stack_resize(struct cache *cache, size_t class, size_t capacity) {
  void **old = stack_base(cache, class), **base = no_cache.limit[class];
  size_t count = stack_count(cache, class);
  size_t more = stack_room(class, capacity) - stack_room(class, cache->capacity[class]);
  if (capacity) {
    if (!(base = metadata_alloc(cache->arena, (capacity + 1) * sizeof *base)))
      return;
    *base++ = NULL;
    memcpy(base, old, count * sizeof *base);
  }
  caches_enter();
  cache->room += more;
  relaxed_store(&caches_room, relaxed_load(&caches_room) + more);
  cache->limit[class] = base + capacity;
  cache->capacity[class] = (uint16_t)capacity;
  relaxed_store(&cache->top[class], base + count);
  lock_leave(&caches_lock);
  if (old != no_cache.limit[class])
    metadata_free(old - 1);
}

/* For a stack that is at most half full. A cache may grow while it has less room than is left for
 * all, and shrinks if it has much more. So busy threads end with equal shares, and threads that
 * sleep cannot add up to more than the total. */
static SNUG_HOT void stack_adapt(struct cache *cache, size_t class, size_t most) {
  size_t capacity = cache->capacity[class], bytes = capacity * class * ALIGNMENT;
  if (cache->misses[class] < LEAST_STACK) {
    cache->misses[class]++;
    return;
  }
  size_t left =
      excess(CACHES_ROOM + relaxed_load(&usage.bytes) / ROOM_SHARE, relaxed_load(&caches_room));
  if (!capacity || (capacity < MAX_STACK && 2 * bytes <= most && cache->room + 2 * bytes < left))
    stack_resize(cache, class, at_least(2 * capacity, LEAST_STACK));
  else if (capacity > LEAST_STACK && cache->room > 2 * left)
    stack_resize(cache, class, capacity / 2);
}

/* Frees the oldest blocks of a stack. Returns as blocks_give does. */
static bool stack_flush(struct cache *cache, size_t class, size_t count) {
  if (!count)
    return false;
  void **base = stack_base(cache, class);
  size_t rest = stack_count(cache, class) - count;
  bool is_scattered = blocks_give(base, count);
  memmove(base, base + count, rest * sizeof *base);
  relaxed_store(&cache->top[class], base + rest);
  cache->flushed += count * class * ALIGNMENT;
  return is_scattered;
}

void cache_refill(struct cache *cache, size_t class) {
  stack_adapt(cache, class, 2 * BATCH_BYTES);
  struct request request = {.bytes = class * ALIGNMENT, .alignment = ALIGNMENT};
  void **base = stack_base(cache, class);
  /* The least stacks take few blocks ahead of need, since thousands of threads may have them. */
  size_t capacity = cache->capacity[class];
  size_t wanted =
      capacity <= LEAST_STACK ? capacity / 4 : at_most(capacity / 2, BATCH_BYTES / request.bytes);
  size_t count = wanted ? blocks_take(cache->arena, &request, base + wanted, wanted) : 0;
  if (count && count < wanted)
    memmove(base, base + wanted - count, count * sizeof *base);
  relaxed_store(&cache->top[class], base + count);
  cache->flushed = 0;
  cache->is_draining = false;
}

void cache_overflow(struct cache *cache, size_t class) {
  size_t capacity = cache->capacity[class], most = cache->flushed ? 2 * BATCH_BYTES : STACK_BYTES;
  if (capacity && stack_flush(cache, class, capacity / 2 + 1) && cache_only_frees(cache)) {
    cache->frees -= (size_t)cache->to_tick;
    cache->to_tick = 0;
    cache->is_draining = true;
  }
  stack_adapt(cache, class, most);
}

/* A thread that only frees, all over a large heap, would end with each cached block keeping pages
 * resident. So it ticks often and each tick empties every stack, until its next refill, or
 * until a tick finds them empty. */
static void cache_drain(struct cache *cache) {
  void *blocks[DRAIN_TICK_BYTES / FRAME + 1];
  size_t gathered = 0;
  cache->is_draining = false;
  for (size_t class = 1; class < CLASSES; class ++) {
    void **base = stack_base(cache, class);
    size_t count = stack_count(cache, class);
    cache->is_draining |= count > 0;
    if (gathered + count > sizeof blocks / sizeof *blocks)
      stack_flush(cache, class, count);
    else
      while (count)
        blocks[gathered++] = base[--count];
    relaxed_store(&cache->top[class], base);
  }
  blocks_give(blocks, gathered);
}

void cache_unpin(struct cache *cache) {
  cache_drain(cache);
  cache->flushed = 0;
  cache->is_draining = false;
}

void cache_tick(struct cache *cache) {
  if (cache->is_draining)
    cache_drain(cache);
  if (cache->frees >= TICK) {
    arenas_age(cache->arena, cache->frees);
    cache->frees = 0;
  }
  cache->to_tick = cache->is_draining ? (ptrdiff_t)(DRAIN_TICK_BYTES / os_page) : TICK;
  cache->frees += (size_t)cache->to_tick;
}

struct cache *cache_create(struct arena *arena) {
  struct cache *cache = metadata_alloc(arena, sizeof *cache);
  if (!cache)
    return NULL;
  memcpy(cache, &no_cache, sizeof *cache);
  memcpy(cache->reciprocal, class_reciprocal, sizeof cache->reciprocal);
  cache->arena = arena;
  cache->to_tick = TICK;
  cache->frees = TICK;
  caches_enter();
  ring_append(&caches, &cache->link);
  lock_leave(&caches_lock);
  return cache;
}

void cache_empty(struct cache *cache) {
  for (size_t class = 1; class < CLASSES; class ++)
    if (cache->capacity[class]) {
      stack_flush(cache, class, stack_count(cache, class));
      stack_resize(cache, class, 0);
    }
}

void cache_destroy(struct cache *cache) {
  cache_empty(cache);
  arenas_age(cache->arena, cache->frees - (size_t)cache->to_tick);
  caches_enter();
  ring_remove(&caches, &cache->link);
  lock_leave(&caches_lock);
  metadata_free(cache);
}

bool caches_hold(const void *block) {
  bool is_found = false;
  caches_enter();
  RING_EACH(link, caches) {
    const struct cache *cache = cache_of(link);
    for (size_t class = 1; class < CLASSES; class ++)
      for (size_t each = stack_count(cache, class); each--;)
        is_found |= __atomic_load_n(&stack_base(cache, class)[each], __ATOMIC_RELAXED) == block;
  }
  lock_leave(&caches_lock);
  return is_found;
}

void caches_count(size_t blocks[CLASSES]) {
  caches_enter();
  RING_EACH(link, caches) {
    const struct cache *cache = cache_of(link);
    for (size_t class = 1; class < CLASSES; class ++)
      blocks[class] += holes_excluded(stack_base(cache, class), stack_count(cache, class));
  }
  lock_leave(&caches_lock);
}

/* The other threads' caches stay as they are: one may be in mid-change, and emptying them would
 * copy pages that the child otherwise shares. */
void caches_after_fork(struct cache *own) {
  relaxed_store(&caches_room, own ? own->room : 0);
  if (lock_reset(&caches_lock))
    return;
  caches = NULL;
  if (own)
    ring_append(&caches, &own->link);
}
