/* The engine's instance for the classic strategies: its index is whichever the
 * heap's configuration names, and it honours the settings. */
#include "classic.h"

#include "../engine.h"

static const snug_strategy *strategy_of(const struct segment *segment) {
  return heap_of(segment)->config->strategy;
}

static void note_merged(struct segment *segment, uint32_t block, uint32_t size) {
  if (strategy_of(segment)->merged)
    strategy_of(segment)->merged(segment, block, size);
}

static SNUG_HOT void index_add(struct segment *segment, uint32_t block, uint32_t size) {
  if (strategy_of(segment)->add)
    strategy_of(segment)->add(segment, block, size);
  note_merged(segment, block, size);
}

static SNUG_HOT void index_remove(struct segment *segment, uint32_t block) {
  if (strategy_of(segment)->remove)
    strategy_of(segment)->remove(segment, block);
}

static SNUG_HOT uint32_t index_find(struct segment *segment, uint32_t size) {
  return strategy_of(segment)->find(segment, size);
}

static SNUG_HOT bool engine_extend(struct segment *segment, uint32_t missing) {
  return heap_extend(heap_of(segment), missing);
}

static SNUG_HOT bool engine_has(const struct segment *segment, enum snug_setting setting) {
  return heap_of(segment)->config->settings & (unsigned)setting;
}

uint32_t snug_classic_state_bytes(const snug_heap_config *config, uint32_t fixed_size) {
  (void)fixed_size;
  return config->strategy->state_bytes;
}

uint32_t snug_classic_size_for(const struct segment *segment, size_t bytes) {
  return engine_size_for(segment, bytes);
}

void snug_classic_set_used(struct segment *segment, uint32_t block, uint32_t size,
                           bool follows_used) {
  engine_set_used(segment, block, size, follows_used);
}

bool snug_classic_reserve(struct segment *segment, uint32_t size) {
  return engine_reserve(segment, size);
}

static uint32_t classic_alloc(struct segment *segment, size_t bytes, uint32_t alignment) {
  uint32_t size = engine_size_for(segment, bytes);
  return tagged_count_new(segment, alignment ? engine_alloc_aligned(segment, size, alignment)
                                             : engine_alloc(segment, size));
}

/* The index is not told of what joins the top, or a used block. */
static void note_reshaped(struct segment *segment, uint32_t block) {
  if (block != segment->top)
    note_merged(segment, block, block_size(segment, block));
  note_merged(segment, segment->top, UINT32_MAX - segment->top);
}

static void classic_release(struct segment *segment, uint32_t block) {
  heap_count_free(heap_of(segment), block_size(segment, block));
  note_reshaped(segment, engine_discard(segment, block));
}

static uint32_t classic_resize(struct segment *segment, uint32_t block, size_t bytes,
                               bool may_slide) {
  uint32_t before = block_size(segment, block);
  block = engine_resize(segment, block, engine_size_for(segment, bytes), may_slide);
  if (block)
    note_reshaped(segment, block);
  return tagged_count_resized(segment, block, before);
}

/* Free blocks that touch count as one, since a search that fails merges them. */
size_t snug_classic_largest(const struct segment *segment, classic_yield *yield) {
  uint32_t largest = yield(segment, segment->top, segment->end - segment->top);
  for (uint32_t block = segment->first, run = block; block != segment->top;) {
    bool used = block_is_used(segment, block);
    block += block_size(segment, block);
    run = used ? block : run;
    uint32_t size = yield(segment, run, block - run);
    largest = size > largest ? size : largest;
  }
  return largest < block_size_for(segment, 0) ? 0 : strategy_usable(segment, largest);
}

static uint32_t aligned_yield(const struct segment *segment, uint32_t block, uint32_t size) {
  (void)block;
  return size & ~segment->mask;
}

static size_t classic_largest(const struct segment *segment) {
  return snug_classic_largest(segment, aligned_yield);
}

const struct policy snug_classic_policy = {
    .least_alignment = 8,
    .settings = CLASSIC_SETTINGS,
    .state_bytes = snug_classic_state_bytes,
    .alloc = classic_alloc,
    .release = classic_release,
    .resize = classic_resize,
    .usable = tagged_usable,
    .largest = classic_largest,
};
