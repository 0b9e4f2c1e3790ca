/* The engine's instance for the classic strategies: its index is whichever the
 * heap's configuration names, and it honours the settings. */
#include "strategy.h"

#include "../engine.h"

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
  return strategy_has(segment, setting);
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
  return alignment ? engine_alloc_aligned(segment, size, alignment) : engine_alloc(segment, size);
}

/* The index is not told of what joins the top, or a used block. */
static void note_reshaped(struct segment *segment, uint32_t block) {
  if (block != segment->top)
    note_merged(segment, block, block_size(segment, block));
  note_merged(segment, segment->top, UINT32_MAX - segment->top);
}

static void classic_release(struct segment *segment, uint32_t block) {
  note_reshaped(segment, engine_free(segment, block));
}

static uint32_t classic_resize(struct segment *segment, uint32_t block, size_t bytes,
                               bool may_slide) {
  block = engine_resize(segment, block, engine_size_for(segment, bytes), may_slide);
  if (block)
    note_reshaped(segment, block);
  return block;
}

static uint32_t classic_yield(const struct segment *segment, uint32_t block, uint32_t size) {
  (void)block;
  return size & ~segment->mask;
}

const struct policy snug_classic_policy = {
    .least_alignment = 8,
    .alloc = classic_alloc,
    .release = classic_release,
    .resize = classic_resize,
    .yield = classic_yield,
};
