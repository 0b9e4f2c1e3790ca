#include "model.h"

enum { MAX_LIVE = 2048 };

struct shadow {
  unsigned char *pointer;
  size_t usable;
  unsigned char fill;
};

static struct {
  const uint8_t *choices; /* NULL to draw from the seed */
  uint32_t seed;
  size_t left;

  struct shadow live[MAX_LIVE];
  size_t count, used, peak, failures;
  unsigned char *region; /* the last that was added, until it is removed */
  size_t region_size;
  unsigned misuses;
  unsigned char fills;
  const char *broken;
} model;

static void expect(bool holds, const char *promise) {
  if (!holds && !model.broken)
    model.broken = promise;
}

/* A number below `bound`, which is at most 256. */
static unsigned choose(size_t bound) {
  if (!model.left)
    return 0;
  model.left--;
  model.seed = model.seed * 1664525 + 1013904223;
  return (unsigned)((model.choices ? *model.choices++ : model.seed >> 24) % bound);
}

static size_t choose_size(void) {
  static const size_t scales[] = {1, 1, 1, 1, 2, 4, 16, 128};
  size_t scale = scales[choose(8)];
  return choose(129) * scale + choose(scale);
}

static size_t choose_alignment(void) {
  return (size_t)1 << choose(12);
}

static struct shadow *choose_live(void) {
  size_t high = choose(256);
  return &model.live[(high << 8 | choose(256)) % model.count];
}

static bool holds_only(const unsigned char *bytes, size_t size, unsigned char value) {
  unsigned char differences = 0;
  for (size_t i = 0; i < size; i++)
    differences |= bytes[i] ^ value;
  return !differences;
}

/* What is true after every call. */

struct totals {
  size_t used, free, overhead, live;
  uintptr_t live_sum; /* of the payloads and their sizes */
  const char *end;    /* of the last block */
};

static bool add_block(void *context, const snug_block *block) {
  struct totals *totals = context;
  const char *start = block->start, *payload = block->payload;
  bool used = block->kind == SNUG_BLOCK_USED || block->kind == SNUG_BLOCK_USED_SLOT;
  bool unused = block->kind == SNUG_BLOCK_FREE || block->kind == SNUG_BLOCK_FREE_SLOT;
  *(used ? &totals->used : unused ? &totals->free : &totals->overhead) += block->size;
  totals->live += used;
  totals->live_sum += used ? (uintptr_t)payload + block->usable : 0;
  expect(start == totals->end || block->kind == SNUG_BLOCK_OVERHEAD, "a region's blocks touch");
  expect(!used || (payload >= start && payload + block->usable <= start + block->size),
         "a payload is inside its block");
  totals->end = start + block->size;
  return true;
}

static void verify(void) {
  const char *invariant = snug_heap_check(rig.heap).invariant;
  expect(!invariant, invariant);
  if (model.broken)
    return;
  struct totals totals = {0};
  expect(snug_heap_walk(rig.heap, add_block, &totals), "the walk ends");
  for (size_t i = 0; i < model.count; i++)
    totals.live_sum -= (uintptr_t)model.live[i].pointer + model.live[i].usable;
  expect(totals.live == model.count && !totals.live_sum, "the walk shows the live blocks");

  snug_heap_stats stats = snug_heap_get_stats(rig.heap);
  expect(stats.used == totals.used && stats.free == totals.free &&
             stats.overhead == totals.overhead &&
             stats.size == stats.used + stats.free + stats.overhead,
         "the statistics agree with the walk");
  expect(stats.size <= rig.given + rig.config.limit || (rig.is_created && !rig.config.limit),
         "the heap has no more than it was given");
  expect(stats.peak >= model.peak && stats.peak >= stats.used, "the peak never falls");
  expect(stats.peak == model.peak || stats.peak <= model.used + stats.used,
         "the peak rises only with the used bytes, counting a moved block twice at most");
  model.used = stats.used;
  model.peak = stats.peak;
  expect(stats.allocations - stats.frees == model.count, "the counts differ by the live blocks");
  expect(stats.least_free <= stats.free, "the least that was free is no more than is now");
  expect(stats.failures == model.failures, "each failure is counted once");
  expect(rig.misuses == model.misuses, "misuse is reported once, and nothing else is");
  expect(!rig.locked && !rig.lock_misused, "the lock is taken and released in pairs");
}

/* The calls. */

/* Records the result of a call in `shadow`, if it gave a block. */
static bool adopt(struct shadow *shadow, void *pointer, size_t size, size_t alignment) {
  model.failures += !pointer;
  if (!pointer)
    return false;
  size_t own = rig.config.alignment ? rig.config.alignment : _Alignof(max_align_t);
  *shadow = (struct shadow){pointer, snug_heap_usable_size(rig.heap, pointer), ++model.fills};
  expect((uintptr_t)pointer % own == 0 && (uintptr_t)pointer % alignment == 0, "it is aligned");
  expect(shadow->usable >= size, "a block is as large as was asked");
  expect(rig.is_created || rig_gave(pointer, shadow->usable), "a block is inside the heap");
  if (!model.broken)
    __builtin_memset(pointer, shadow->fill, shadow->usable);
  return true;
}

static void adopt_new(void *pointer, size_t size, size_t alignment) {
  model.count += adopt(&model.live[model.count], pointer, size, alignment);
}

static void malloc_of(size_t size) {
  size_t largest = snug_heap_largest_request(rig.heap);
  void *pointer = snug_heap_malloc(rig.heap, size);
  bool fits = largest && size <= largest;
  expect(pointer || !fits, "a request up to the largest succeeds");
  expect(!pointer || fits || rig.config.grow || rig.is_created, "a request over the largest fails");
  adopt_new(pointer, size, 1);
}

static void call_malloc(void) {
  malloc_of(choose_size());
}

static void call_malloc_largest(void) {
  malloc_of(snug_heap_largest_request(rig.heap) + choose(2));
}

/* Many blocks of one small size: what makes slabs. */
static void call_malloc_burst(void) {
  size_t size = (size_t)8 * choose(4) + 8 - choose(2), count = choose(rig.config.strategy ? 8 : 96);
  for (; count && model.count < MAX_LIVE && !model.broken; count--) {
    malloc_of(size);
    verify();
  }
}

static void call_calloc(void) {
  size_t count = choose(4), size = choose_size();
  void *pointer = snug_heap_calloc(rig.heap, count, size);
  expect(!pointer || holds_only(pointer, count * size, 0), "calloc's block is zeroed");
  adopt_new(pointer, count * size, 1);
}

static void call_aligned_alloc(void) {
  size_t alignment = choose_alignment(), size = choose_size();
  adopt_new(snug_heap_aligned_alloc(rig.heap, alignment, size), size, alignment);
}

static void *forget(struct shadow *shadow) {
  void *pointer = shadow->pointer;
  expect(holds_only(pointer, shadow->usable, shadow->fill), "a block keeps its contents");
  *shadow = model.live[--model.count];
  return pointer;
}

static void call_free(void) {
  snug_heap_free(rig.heap, forget(choose_live()));
}

static void call_free_burst(void) {
  size_t at = (size_t)(choose_live() - model.live);
  for (size_t left = choose(model.count / 8 + 1); left && !model.broken; left--) {
    snug_heap_free(rig.heap, forget(&model.live[at++ % model.count]));
    verify();
  }
}

static void call_realloc(void) {
  struct shadow *shadow = choose_live();
  size_t alignment = choose(4) ? 1 : choose_alignment();
  size_t size = 1 + (choose(2) ? choose_size() : shadow->usable + choose(64));
  void *pointer = alignment == 1
                      ? snug_heap_realloc(rig.heap, shadow->pointer, size)
                      : snug_heap_aligned_realloc(rig.heap, shadow->pointer, alignment, size);
  size_t kept = pointer && size < shadow->usable ? size : shadow->usable;
  expect(pointer || size > shadow->usable || (uintptr_t)shadow->pointer % alignment,
         "shrinking never fails");
  expect(holds_only(pointer ? pointer : shadow->pointer, kept, shadow->fill),
         "realloc keeps the contents");
  adopt(shadow, pointer, size, alignment);
}

static void misuse(void *pointer) {
  unsigned call = choose(3);
  if (call == 0)
    snug_heap_free(rig.heap, pointer);
  expect(call != 1 || !snug_heap_realloc(rig.heap, pointer, 1), "misuse gives NULL");
  expect(call != 2 || !snug_heap_usable_size(rig.heap, pointer), "misuse gives 0");
  expect(rig.misused == pointer, "the handler is told the pointer");
  model.misuses++;
}

static void call_free_twice(void) {
  void *pointer = forget(choose_live());
  snug_heap_free(rig.heap, pointer);
  misuse(pointer);
  expect(rig.misuse == SNUG_DOUBLE_FREE, "a second free is called one");
}

static void call_with_misaligned(void) {
  misuse(choose_live()->pointer + 1 + choose(3));
  expect(rig.misuse == SNUG_INVALID_POINTER, "a misaligned pointer is called invalid");
}

static void call_trim(void) {
  size_t given = rig.given, returned = snug_heap_trim(rig.heap, choose(2) ? 0 : choose_size());
  expect(given - returned == rig.given || rig.is_created, "trim says how much went back");
}

static void call_add_region(void) {
  size_t size = choose_size() * 4;
  unsigned char *region = rig_region(size);
  if (snug_heap_add_region(rig.heap, region, size))
    model.region = region, model.region_size = size;
}

static void call_remove_region(void) {
  bool is_empty = true;
  for (size_t i = 0; i < model.count; i++)
    is_empty &= (uintptr_t)model.live[i].pointer - (uintptr_t)model.region >= model.region_size;
  expect(snug_heap_remove_region(rig.heap, model.region, model.region_size) == is_empty,
         "a region can be removed if it is empty, and only then");
  if (is_empty) {
    __builtin_memset(model.region, 0xff, model.region_size);
    model.region = NULL;
  }
}

static void call_rarely(void) {
  if (choose(8) == 0) {
    snug_heap_reset(rig.heap);
    model.count = model.peak = model.failures = 0;
  } else if (choose(8) == 0) {
    call_add_region();
  } else if (model.region && choose(2) == 0) {
    call_remove_region();
  } else if (choose(4) == 0) {
    snug_heap_reset_peak(rig.heap);
    snug_heap_stats stats = snug_heap_get_stats(rig.heap);
    expect(stats.peak == stats.used && stats.least_free == stats.free, "the peak starts afresh");
    model.peak = stats.peak;
  }
}

static const struct call {
  void (*make)(void);
  unsigned weight;
  bool needs_live;
} calls[] = {
    {call_malloc, 16, false},        {call_malloc_largest, 1, false}, {call_malloc_burst, 4, false},
    {call_calloc, 2, false},         {call_aligned_alloc, 4, false},  {call_free, 14, true},
    {call_free_burst, 4, true},      {call_realloc, 13, true},        {call_free_twice, 3, true},
    {call_with_misaligned, 1, true}, {call_trim, 1, false},           {call_rarely, 1, false},
};

enum { WEIGHTS = 64 }; /* their sum */

static const char *run(const uint8_t *choices, uint32_t seed, size_t count) {
  model.choices = choices;
  model.seed = seed;
  model.left = count;
  model.count = model.peak = model.failures = model.misuses = 0;
  model.broken = NULL;
  model.region = NULL;
  for (verify(); model.left && !model.broken; verify()) {
    const struct call *call = calls;
    for (unsigned lot = choose(WEIGHTS); lot >= call->weight; call++)
      lot -= call->weight;
    if (call->needs_live ? model.count : model.count < MAX_LIVE)
      call->make();
  }
  for (; model.count && !model.broken; verify())
    snug_heap_free(rig.heap, forget(model.live));
  if (model.region)
    call_remove_region();
  size_t overhead = snug_heap_get_stats(rig.heap).overhead;
  snug_heap_reset(rig.heap);
  expect(snug_heap_get_stats(rig.heap).overhead == overhead, "an empty heap keeps no tables");
  expect(rig_guards_hold(), "nothing outside the heap is written");
  return model.broken;
}

const char *model_run(const uint8_t *choices, size_t count) {
  return run(choices, 0, count);
}

const char *model_run_seeded(uint32_t seed, size_t count) {
  return run(NULL, seed, count);
}
