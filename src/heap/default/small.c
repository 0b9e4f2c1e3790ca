/* The small form of the default strategy: the engine over small_bins.h, and nothing else.
 *
 * A plain heap is one buffer with no lock, hook or source. Its init, malloc, free and realloc
 * are all in this file and do not go through the policy, so such a program links nothing else. */
#include "default.h"

#if SNUG_SMALL
#include "small_bins.h"

#include "../engine.h"

static SNUG_HOT void index_add(struct segment *segment, uint32_t block, uint32_t size) {
  small_bins_add(segment, block, size);
}

static SNUG_HOT void index_remove(struct segment *segment, uint32_t block) {
  small_bins_remove(segment, block);
}

static SNUG_HOT uint32_t index_find(struct segment *segment, uint32_t size) {
  return small_bins_find(segment, size);
}

static SNUG_HOT bool engine_extend(struct segment *segment, uint32_t missing) {
  return heap_extend(heap_of(segment), missing);
}

static SNUG_HOT bool engine_has(const struct segment *segment, enum snug_setting setting) {
  (void)segment, (void)setting;
  return false;
}

/* The policy. */

static uint32_t small_state_bytes(const snug_heap_config *config, uint32_t fixed_size) {
  (void)config, (void)fixed_size;
  return sizeof(struct small_bins);
}

static uint32_t small_alloc(struct segment *segment, size_t bytes, uint32_t alignment) {
  uint32_t size = engine_size_for(segment, bytes);
  return tagged_count_new(segment, alignment ? engine_alloc_aligned(segment, size, alignment)
                                             : engine_alloc(segment, size));
}

static void small_release(struct segment *segment, uint32_t block) {
  heap_count_free(heap_of(segment), block_size(segment, block));
  engine_discard(segment, block);
}

static uint32_t small_resize(struct segment *segment, uint32_t block, size_t bytes,
                             bool may_slide) {
  uint32_t before = block_size(segment, block);
  block = engine_resize(segment, block, engine_size_for(segment, bytes), may_slide);
  return tagged_count_resized(segment, block, before);
}

static size_t small_largest(const struct segment *segment) {
  return engine_largest(segment, small_bins_largest(segment));
}

const struct policy snug_default_policy = {
    .least_alignment = MIN_ALIGNMENT,
    .settings = SNUG_NO_SLABS,
    .state_bytes = small_state_bytes,
    .alloc = small_alloc,
    .release = small_release,
    .resize = small_resize,
    .usable = tagged_usable,
    .largest = small_largest,
};

/* The calls on a plain heap. */

static SNUG_FLAT void *plain_malloc(snug_heap *heap, size_t bytes) {
  struct segment *segment = &heap->segment;
  if (bytes <= SNUG_HEAP_MAX_REQUEST && bytes <= max_segment) {
    uint32_t size = engine_size_for(segment, bytes), block = engine_find(segment, size);
    /* With the top tested here, the compiler drops the engine's call to the source. */
    if (block || segment->end - segment->top >= size) {
      block = engine_cut(segment, block, size);
      heap_count_alloc(heap, block_size(segment, block));
      return segment_at(segment, block);
    }
  }
  heap->failures++;
  return NULL;
}

static SNUG_HOT void plain_report(const snug_heap *heap, const void *pointer) {
  if (!heap->calls->report)
    trap();
  heap->calls->report(heap, pointer);
}

static SNUG_FLAT void plain_free(snug_heap *heap, void *pointer) {
  struct segment *segment = &heap->segment;
  size_t offset = segment_offset(segment, pointer);
  if (block_seems_live(segment, offset)) {
    uint32_t size = block_size(segment, (uint32_t)offset);
    engine_free(segment, (uint32_t)offset);
    heap_count_free(heap, size);
  } else if (pointer) {
    plain_report(heap, pointer);
  }
}

static void *plain_realloc(snug_heap *heap, void *pointer, size_t size) {
  struct segment *segment = &heap->segment;
  size_t offset = segment_offset(segment, pointer);
  if (!block_is_live(segment, offset)) {
    plain_report(heap, pointer);
    return NULL;
  }
  uint32_t block = (uint32_t)offset;
  uint32_t resized = size <= SNUG_HEAP_MAX_REQUEST ? small_resize(segment, block, size, true) : 0;
  if (resized)
    return segment_at(segment, resized);
  void *moved = plain_malloc(heap, size);
  if (moved) {
    memcpy(moved, pointer, engine_usable(segment, block_size(segment, block)));
    plain_free(heap, pointer);
  }
  return moved;
}

/* This is read without the lock, while snug_heap_add_region may be replacing it. A call that
 * reads the old table serves the first region alone, as it would have a moment earlier. */
static SNUG_TINY const struct heap_calls *calls_of(const snug_heap *heap) {
  return *(const struct heap_calls *const volatile *)&heap->calls;
}

void *snug_heap_malloc(snug_heap *heap, size_t size) {
  return calls_of(heap)->alloc(heap, size);
}

void snug_heap_free(snug_heap *heap, void *pointer) {
  calls_of(heap)->release(heap, pointer);
}

/* The tables below leave realloc out, so that only a program that calls it links it. */
void *snug_heap_realloc(snug_heap *heap, void *pointer, size_t size) {
  const struct heap_calls *calls = calls_of(heap);
  if (calls->resize)
    return calls->resize(heap, pointer, size);
  if (!pointer)
    return calls->alloc(heap, size);
  if (!size) {
    calls->release(heap, pointer);
    return NULL;
  }
  heap_lock(heap);
  pointer = plain_realloc(heap, pointer, size);
  heap_unlock(heap);
  return pointer;
}

#if SNUG_HAS_PLAIN_INIT
SNUG_FLAT snug_heap *snug_init_plain(void *buffer, size_t size, const snug_heap_config *config) {
  static const struct heap_calls plain_calls = {.alloc = plain_malloc, .release = plain_free};
  uint32_t mask = alignment_mask(config ? config->alignment : 0);
  size_t padding = heap_padding(buffer, mask);
  /* A size below the padding wraps, and is refused with those that are too large. */
  if (!buffer || size - padding > max_segment)
    return NULL;
  return heap_lay_out((char *)buffer + padding, (uint32_t)(size - padding),
                      heap_first_block(sizeof(struct small_bins), mask), mask, config,
                      &plain_calls);
}

/* A guarded heap is a plain one with a lock, a handler for misuse, or both. */

static void *guarded_malloc(snug_heap *heap, size_t size) {
  heap_lock(heap);
  void *pointer = plain_malloc(heap, size);
  heap_unlock(heap);
  return pointer;
}

static void guarded_free(snug_heap *heap, void *pointer) {
  heap_lock(heap);
  plain_free(heap, pointer);
  heap_unlock(heap);
}

static void guarded_report(const snug_heap *heap, const void *pointer) {
  const struct segment *segment = &heap->segment;
  heap_report(heap, block_diagnose(segment, segment_offset(segment, pointer)), pointer);
}

snug_heap *snug_init_guarded(void *buffer, size_t size, const snug_heap_config *config) {
  static const struct heap_calls guarded_calls = {
      .alloc = guarded_malloc, .release = guarded_free, .report = guarded_report};
  snug_heap *heap = snug_init_plain(buffer, size, config);
  if (heap)
    heap->calls = &guarded_calls;
  return heap;
}
#endif
#endif
