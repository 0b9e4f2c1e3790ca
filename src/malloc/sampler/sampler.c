#include "sampler.h"

#include "store.h"

#include <errno.h>
#include <float.h>
#include <math.h>

/* Beyond this, a double could not tell the chance of a free from 0. */
#define LARGEST_RATE ((size_t)1 << 50)

static THREAD_LOCAL struct {
  uint64_t random;
  float gap_scale;  /* turns the logarithm of a fraction into the frees until one is drawn */
  int32_t to_tick;  /* what the cache's countdown has left when the shortened one runs out */
  bool is_drawn;    /* the countdown ends at a free that was drawn */
  bool has_started; /* the cache has its holes and its countdown */
  bool is_busy;     /* it is taking a sample, and a wrapper of the C library may allocate */
} own_sampler;

static size_t sampler_rate(void) {
  return relaxed_load(&settings.sample_rate);
}

/* Uniform from 0 up to 1. */
static double draw_fraction(void) {
  static _Atomic uint64_t threads;
  if (unlikely(!own_sampler.random))
    own_sampler.random = hash_add(os_secret, relaxed_add(&threads, 1));
  own_sampler.random += 0x9e3779b97f4a7c15U;
  return (double)(int64_t)(hash_add(hash_add(0, own_sampler.random), 0) >> 11) * 0x1p-53;
}

static bool draw_chance(size_t size, size_t rate) {
  return draw_fraction() * (double)rate < (double)size;
}

/* The natural logarithm of a number over 0 and up to 1, to five digits. The number is split into a
 * power of two and a factor near 1, for which a short series is enough. */
static double logarithm(double number) {
  union {
    double number;
    int64_t bits;
  } factor = {number}, least = {0.7};
  int64_t exponent = (factor.bits - least.bits) >> (DBL_MANT_DIG - 1);
  factor.bits -= exponent * ((int64_t)1 << (DBL_MANT_DIG - 1));
  double ratio = (factor.number - 1) / (factor.number + 1), square = ratio * ratio;
  return 2 * ratio * (1 + square * (1.0 / 3 + square * 0.2)) + (double)exponent * M_LN2;
}

/* Frees are drawn with the chance of the largest class, and sampler_tick thins them out. */
static void shorten_countdown(struct cache *cache) {
  double passed = logarithm(1 - draw_fraction()) * own_sampler.gap_scale;
  own_sampler.is_drawn = passed < (double)(cache->to_tick + 1);
  ptrdiff_t shortened = own_sampler.is_drawn ? (ptrdiff_t)passed : cache->to_tick;
  own_sampler.to_tick = (int32_t)(cache->to_tick - shortened - 1);
  cache->to_tick = shortened;
}

static void make_hole(void **entry) {
  void *block = *entry;
  __atomic_store_n(entry, NULL, __ATOMIC_RELAXED);
  blocks_give(&block, 1);
}

/* One draw serves the whole stack: it places a comb whose teeth are `rate` bytes apart. */
static void make_holes(struct cache *cache, size_t class) {
  size_t size = class * ALIGNMENT, step = at_least(sampler_rate(), size);
  size_t end = stack_count(cache, class) * size;
  for (size_t at = (size_t)(draw_fraction() * (double)step); at < end; at += step)
    make_hole(stack_base(cache, class) + at / size);
}

static void start_thread(struct cache *cache) {
  if (own_sampler.has_started || cache == &no_cache)
    return;
  own_sampler.has_started = true;
  double chance = (double)MAX_SLOT / (double)sampler_rate();
  own_sampler.gap_scale = chance < 1 ? (float)(1 / logarithm(1 - chance)) : 0;
  for (size_t class = 1; class < CLASSES; class ++)
    make_holes(cache, class);
  shorten_countdown(cache);
}

void sampler_tick(struct cache *cache, size_t class) {
  if (!own_sampler.has_started) {
    cache_tick(cache);
    start_thread(cache);
    return;
  }
  if (own_sampler.is_drawn && class &&
      draw_chance(class * ALIGNMENT, at_most(sampler_rate(), MAX_SLOT)))
    make_hole(relaxed_load(&cache->top[class]) - 1);
  cache->to_tick = own_sampler.to_tick;
  if (cache->to_tick < 0 || cache->is_draining)
    cache_tick(cache);
  shorten_countdown(cache);
}

/* `size` is what the draw went by. */
static SNUG_APART void take_sample(const void *block, size_t bytes, size_t size) {
  if (own_sampler.is_busy)
    return;
  own_sampler.is_busy = true;
  struct call_stack stack;
  unwind(&stack);
  store_add(block, bytes, (double)at_least(sampler_rate(), size) / (double)size, &stack);
  own_sampler.is_busy = false;
}

/* Takes the hole that is on top of a stack, if there is one. An empty stack is refilled first. */
static bool pop_hole(struct cache *cache, size_t class) {
  start_thread(cache);
  if (!stack_count(cache, class)) {
    cache_refill(cache, class);
    make_holes(cache, class);
  }
  void **top = relaxed_load(&cache->top[class]);
  if (!stack_count(cache, class) || top[-1])
    return false;
  relaxed_store(&cache->top[class], top - 1);
  return true;
}

/* A tagged block that stands in for a slot, and is aligned as one would be. */
static void *alloc_stand_in(struct arena *arena, size_t size) {
  struct cut cut = {.size = tagged_size_for(size), .alignment = size & -size, .may_grow = true};
  arena_enter(arena);
  void *block = usage_allows(size) ? tagged_alloc(&arena->pool, &cut) : NULL;
  if (block)
    arena_count_blocks(arena, size, 1);
  arena_leave(arena);
  return block ? block_clear_key(block) : NULL;
}

void *sampler_alloc_small(size_t bytes) {
  struct cache *cache = own_cache == &no_cache ? NULL : own_cache;
  size_t class = class_for(at_least(bytes, 1)), size = class * ALIGNMENT;
  /* A request that no stack serves makes its own draw. */
  if (!(cache && pop_hole(cache, class)) &&
      ((cache && stack_count(cache, class)) || !draw_chance(size, sampler_rate())))
    return cache_pop(own_cache, class);
  void *block = alloc_stand_in(cache ? cache->arena : arenas, size);
  if (block)
    take_sample(block, bytes, size);
  return block;
}

static SNUG_HOT bool is_slot(const void *block) {
  return in_area(block) && entry_class(slab_entry(block));
}

void *sampler_offer(void *block, size_t bytes) {
  if (block && draw_chance(bytes, sampler_rate()) && !is_slot(block))
    take_sample(block, bytes, bytes);
  return block;
}

bool sampler_forget(const void *block) {
  start_thread(own_cache);
  return !is_slot(block) && store_remove(block);
}

EXPORT int snug_malloc_start_profile(size_t rate, const char *folder) {
  rate = rate ? at_most(rate, LARGEST_RATE) : SNUG_MALLOC_PROFILE_RATE;
  int error = store_start(rate, folder);
  if (error)
    return error;
  atomic_store(&settings.sample_rate, rate);
  start_thread(own_cache);
  return 0;
}

void sampler_start_if_set(void) {
  const char *folder = settings.profile_folder;
  if (!settings.profile || snug_malloc_start_profile(settings.profile_rate, folder) != EIO)
    return;
  report("snug: ignoring SNUG_PROFILE_DIR=%.80s: cannot make a file of 16 MiB there", folder);
  snug_malloc_start_profile(settings.profile_rate, NULL);
}
