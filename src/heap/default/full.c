/* The full form of the default strategy: the engine over bins, with slabs in front of
 * it. state.h describes the layout. */
#include "default.h"

#if !SNUG_SMALL
#include "growers.h"
#include "slabs.h"

/* The policy. */

static uint32_t full_state_bytes(const snug_heap_config *config, uint32_t fixed_size) {
  return builtin_table(fixed_size) - STRATEGY_STATE +
         table_bytes(builtin_shape(config ? config->settings : 0, fixed_size));
}

/* From the smallest class that has a free slot, of `slot_size` up to `most`. */
static void *slot_alloc_between(struct segment *segment, size_t slot_size, size_t most) {
  for (; slot_size <= most && slot_size <= largest_slot(segment); slot_size += 8)
    if (class_of(segment, slot_size)->partial)
      return slot_alloc(segment, class_of(segment, slot_size), slot_size);
  return NULL;
}

static uint32_t full_alloc(struct segment *segment, size_t bytes, uint32_t alignment) {
  size_t slot_size = slot_size_for(segment, bytes + !bytes);
  bool small = !alignment && slot_size <= largest_slot(segment);
  void *pointer = small ? slot_alloc_between(segment, slot_size, slot_size) : NULL;
  if (!pointer && small && class_wants_slab(segment, class_of(segment, slot_size), slot_size))
    pointer = slab_make(segment, slot_size);
  if (!pointer) {
    uint32_t size = engine_size_for(segment, bytes);
    uint32_t block = alignment ? engine_alloc_aligned(segment, size, alignment)
                               : growers_cut(segment, engine_find(segment, size), size);
    pointer = block ? count_new_block(segment, block) : NULL;
  }
  /* A heap that is full may still have a larger slot. */
  if (!pointer && small)
    pointer = slot_alloc_between(segment, slot_size, MAX_SLOT);
  return pointer ? (uint32_t)segment_offset(segment, pointer) : 0;
}

static SNUG_HOT void tagged_release(struct segment *segment, uint32_t block) {
  growers_forget(segment, block);
  heap_count_free(heap_of(segment), block_size(segment, block));
  engine_free(segment, block);
  full_of(segment)->until_table++;
  overhead_drop_if_empty(segment);
}

static void full_release(struct segment *segment, uint32_t offset) {
  struct slot slot = slot_at(segment, offset);
  uint64_t bit;
  if (!slot.slab)
    tagged_release(segment, offset);
  else if (!slot_misuse(segment, slot, &bit))
    slot_release(segment, slot, bit);
}

static SNUG_HOT int live_usable(const struct segment *segment, struct slot slot, size_t offset,
                                size_t *usable) {
  uint64_t bit;
  int misuse = slot.slab ? slot_misuse(segment, slot, &bit) : block_misuse(segment, offset);
  if (!misuse)
    *usable = slot.slab ? slab_slot_size(slot.slab)
                        : engine_usable(segment, block_size(segment, (uint32_t)offset));
  return misuse;
}

static int full_usable(const struct segment *segment, size_t offset, size_t *usable) {
  return live_usable(segment, slot_at(segment, offset), offset, usable);
}

static SNUG_HOT uint32_t tagged_resize(struct segment *segment, uint32_t block, size_t bytes,
                                       bool may_slide) {
  uint32_t before = block_size(segment, block);
  block = growers_resize(segment, block, engine_size_for(segment, bytes), may_slide);
  return tagged_count_resized(segment, block, before);
}

static uint32_t full_resize(struct segment *segment, uint32_t offset, size_t bytes,
                            bool may_slide) {
  struct slot slot = slot_at(segment, offset);
  if (slot.slab)
    return bytes <= slab_slot_size(slot.slab) ? offset : 0;
  return tagged_resize(segment, offset, bytes, may_slide);
}

static size_t full_largest(const struct segment *segment) {
  size_t largest = engine_largest(segment, bins_largest(segment, &full_of(segment)->bins));
  for (uint32_t slot_size = largest_slot(segment); slot_size > largest; slot_size -= 8)
    if (class_of(segment, slot_size)->partial)
      return slot_size;
  return largest;
}

const struct policy snug_default_policy = {
    .least_alignment = MIN_ALIGNMENT,
    .settings = SNUG_NO_SLABS,
    .state_bytes = full_state_bytes,
    .start = table_start,
    .alloc = full_alloc,
    .release = full_release,
    .resize = full_resize,
    .usable = full_usable,
    .largest = full_largest,
};

/* The fast paths, for a heap of one segment with no lock and no hooks. They leave failures
 * and misuse to the slow paths. Each case is a function of its own that ends the call, so
 * that it saves only the registers that it needs. */

static SNUG_HOT bool is_fast(const snug_heap *heap) {
  return !unlikely(!heap->fast);
}

/* Cold, so that the compiler lays out each fast path as a straight line. */
static SNUG_COLD void *malloc_slow(snug_heap *heap, size_t size) {
  return heap->calls->alloc(heap, size);
}

static SNUG_COLD void free_slow(snug_heap *heap, void *pointer) {
  heap->calls->release(heap, pointer);
}

static SNUG_COLD void *realloc_slow(snug_heap *heap, void *pointer, size_t size) {
  return heap->calls->resize(heap, pointer, size);
}

static SNUG_APART void *malloc_slab(snug_heap *heap, size_t size) {
  void *pointer = slab_make(&heap->segment, size);
  return pointer ? pointer : malloc_slow(heap, size);
}

static SNUG_APART void *malloc_top(snug_heap *heap, uint32_t need) {
  uint32_t block = engine_cut(&heap->segment, 0, need);
  return block ? count_new_block(&heap->segment, block) : malloc_slow(heap, need - TAG_BYTES);
}

static SNUG_APART void *malloc_gap(struct segment *segment, uint32_t gap, uint32_t need) {
  return count_new_block(segment, gap_cut(segment, gap, need));
}

static SNUG_HOT void *malloc_from(struct segment *segment, uint32_t block, uint32_t need) {
  if (!block)
    return malloc_top(heap_of(segment), need);
  if (is_grower_end(segment, block))
    return malloc_gap(segment, block, need);
  return count_new_block(segment, engine_cut(segment, block, need));
}

static SNUG_APART void *malloc_listed(struct segment *segment, uint32_t need) {
  return malloc_from(segment, bins_search(segment, &full_of(segment)->bins, need), need);
}

static SNUG_APART void *malloc_tagged(snug_heap *heap, size_t size) {
  struct segment *segment = &heap->segment;
  /* Half, since malloc_top may pass on a size that has been rounded up. */
  if (unlikely(size > SNUG_HEAP_MAX_REQUEST / 2))
    return malloc_slow(heap, size);
  uint32_t need = engine_size_for(segment, size);
  const struct bins *bins = &full_of(segment)->bins;
  return bins_may_list(bins, need) ? malloc_listed(segment, need)
                                   : malloc_from(segment, bins_newest_for(bins, need), need);
}

void *snug_heap_malloc(snug_heap *heap, size_t size) {
  struct segment *segment = &heap->segment;
  if (!is_fast(heap))
    return malloc_slow(heap, size);
  if (size - 1 >= largest_slot(segment))
    return malloc_tagged(heap, size);
  size_t slot_size = slot_size_for(segment, size);
  struct size_class *class = class_of(segment, slot_size);
  if (!unlikely(!class->partial))
    return slot_alloc(segment, class, slot_size);
  return class_wants_slab(segment, class, slot_size) ? malloc_slab(heap, size)
                                                     : malloc_tagged(heap, size);
}

static SNUG_APART void free_tagged(snug_heap *heap, void *pointer) {
  size_t offset = segment_offset(&heap->segment, pointer);
  if (unlikely(block_misuse(&heap->segment, offset)))
    free_slow(heap, pointer);
  else
    tagged_release(&heap->segment, (uint32_t)offset);
}

void snug_heap_free(snug_heap *heap, void *pointer) {
  struct segment *segment = &heap->segment;
  if (is_fast(heap)) {
    size_t offset = segment_offset(segment, pointer);
    struct slot slot = slot_at(segment, offset);
    uint64_t bit;
    if (!slot.slab) {
      free_tagged(heap, pointer);
      return;
    }
    if (!slot_misuse(segment, slot, &bit)) {
      slot_release(segment, slot, bit);
      return;
    }
  }
  free_slow(heap, pointer);
}

static SNUG_APART void *realloc_moving(snug_heap *heap, void *pointer, size_t size, size_t usable) {
  void *moved = snug_heap_malloc(heap, size);
  if (moved) {
    memcpy(moved, pointer, usable);
    snug_heap_free(heap, pointer);
  }
  return moved;
}

static SNUG_APART void *realloc_tagged(snug_heap *heap, uint32_t block, size_t size) {
  struct segment *segment = &heap->segment;
  uint32_t resized = tagged_resize(segment, block, size, true);
  return resized ? segment_at(segment, resized)
                 : realloc_moving(heap, segment_at(segment, block), size,
                                  engine_usable(segment, block_size(segment, block)));
}

void *snug_heap_realloc(snug_heap *heap, void *pointer, size_t size) {
  const struct segment *segment = &heap->segment;
  size_t offset = segment_offset(segment, pointer), usable = 0;
  if (is_fast(heap) && size - 1 < SNUG_HEAP_MAX_REQUEST) {
    struct slot slot = slot_at(segment, offset);
    if (!live_usable(segment, slot, offset, &usable)) {
      if (slot.slab)
        return size <= usable ? pointer : realloc_moving(heap, pointer, size, usable);
      return usable - size < MIN_BLOCK ? pointer : realloc_tagged(heap, (uint32_t)offset, size);
    }
  }
  return realloc_slow(heap, pointer, size);
}
#endif
