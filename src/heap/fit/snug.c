/* The default strategy: the engine over bins, with slabs in front of it; and the
 * fast paths of malloc, free and realloc, which leave all that is unusual to
 * heap.c. The layout is described in snug.h. */
#include "snug.h"

#include "../engine.h"

#include "../slabs.h"

static SNUG_HOT void index_add(struct segment *segment, uint32_t block, uint32_t size) {
  bins_add(segment, &tuned_of(segment)->bins, block, size);
}

static SNUG_HOT void index_remove(struct segment *segment, uint32_t block) {
  bins_remove(segment, &tuned_of(segment)->bins, block);
}

static SNUG_HOT uint32_t index_find(struct segment *segment, uint32_t size) {
  return bins_find(segment, &tuned_of(segment)->bins, size);
}

static SNUG_HOT bool engine_extend(struct segment *segment, uint32_t missing) {
  return heap_extend(heap_of(segment), missing);
}

static SNUG_HOT bool engine_has(const struct segment *segment, enum snug_setting setting) {
  (void)segment, (void)setting;
  return false;
}

uint32_t snug_default_control_bytes(const snug_heap_config *config, uint32_t fixed_size) {
  return BUILTIN_TABLE + table_bytes(builtin_shape(config, fixed_size));
}

void snug_default_reset(snug_heap *heap) {
  struct segment *segment = &heap->segment;
  struct tuned *tuned = tuned_of(segment);
  tuned->map = tuned->mapped = 0;
  tuned->until_table = BLOCKS_FOR_TABLE - 1 + (heap->sourced ? 0 : HAS_TABLE);
  table_install(segment, BUILTIN_TABLE,
                builtin_shape(heap->config, heap->sourced ? 0 : segment->end));
}

/* From the smallest class that has a free slot, of `slot_size` up to `most`. */
static void *slot_alloc_between(struct segment *segment, size_t slot_size, size_t most) {
  for (; slot_size <= most && slot_size <= largest_slot(segment); slot_size += 8)
    if (class_of(segment, slot_size)->partial)
      return slot_alloc(segment, class_of(segment, slot_size), slot_size);
  return NULL;
}

uint32_t snug_default_alloc(snug_heap *heap, size_t bytes, uint32_t alignment) {
  struct segment *segment = &heap->segment;
  size_t slot_size = slot_size_for(segment, bytes + !bytes);
  bool small = FULL_BUILD && !alignment && slot_size <= largest_slot(segment);
  void *pointer = small ? slot_alloc_between(segment, slot_size, slot_size) : NULL;
  if (!pointer && small && class_wants_slab(class_of(segment, slot_size), slot_size))
    pointer = slab_make(segment, slot_size);
  if (!pointer) {
    uint32_t size = engine_size_for(segment, bytes);
    uint32_t block =
        alignment ? engine_alloc_aligned(segment, size, alignment) : engine_alloc(segment, size);
    pointer = block ? count_new_block(segment, block) : NULL;
  }
  /* A heap that is full may still have a larger slot. */
  if (!pointer && small)
    pointer = slot_alloc_between(segment, slot_size, MAX_SLOT);
  return pointer ? (uint32_t)segment_offset(segment, pointer) : 0;
}

static SNUG_HOT void tagged_release(struct segment *segment, uint32_t block) {
  uint32_t size = block_size(segment, block);
  engine_free(segment, block);
  tuned_of(segment)->until_table += FULL_BUILD;
  count_freed(segment, size);
}

void snug_default_release(snug_heap *heap, uint32_t offset) {
  struct segment *segment = &heap->segment;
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

int snug_default_usable(const snug_heap *heap, size_t offset, size_t *usable) {
  return live_usable(&heap->segment, slot_at(&heap->segment, offset), offset, usable);
}

static SNUG_HOT uint32_t tagged_resize(struct segment *segment, uint32_t block, size_t bytes,
                                       bool may_slide) {
  uint32_t before = block_size(segment, block);
  block = engine_resize(segment, block, engine_size_for(segment, bytes), may_slide);
  if (block)
    heap_count_used(heap_of(segment), block_size(segment, block) - before);
  return block;
}

uint32_t snug_default_resize(snug_heap *heap, uint32_t offset, size_t bytes, bool may_slide) {
  struct slot slot = slot_at(&heap->segment, offset);
  if (slot.slab)
    return bytes <= slab_slot_size(slot.slab) ? offset : 0;
  return tagged_resize(&heap->segment, offset, bytes, may_slide);
}

size_t snug_default_largest(const snug_heap *heap) {
  const struct segment *segment = &heap->segment;
  size_t largest = engine_largest(segment, bins_largest(segment, &tuned_of(segment)->bins));
  for (uint32_t slot_size = largest_slot(segment); slot_size > largest; slot_size -= 8)
    if (class_of(segment, slot_size)->partial)
      return slot_size;
  return largest;
}

/* The fast paths. Each case is a function of its own that ends the call, so that
 * it saves only the registers that it needs. */

static SNUG_HOT bool is_plain(const snug_heap *heap) {
  return FULL_BUILD && !unlikely(!heap->plain);
}

/* Cold, so that the compiler lays out each fast path as a straight line. */
static SNUG_COLD void *malloc_unusual(snug_heap *heap, size_t size) {
  return snug_general_alloc(heap, size, 1);
}

static SNUG_COLD void free_unusual(snug_heap *heap, void *pointer) {
  snug_general_free(heap, pointer);
}

static SNUG_COLD void *realloc_unusual(snug_heap *heap, void *pointer, size_t size) {
  return snug_heap_aligned_realloc(heap, pointer, 1, size);
}

static SNUG_APART void *malloc_slab(snug_heap *heap, size_t size) {
  void *pointer = slab_make(&heap->segment, size);
  return pointer ? pointer : malloc_unusual(heap, size);
}

static SNUG_APART void *malloc_top(snug_heap *heap, uint32_t need) {
  uint32_t block = engine_cut(&heap->segment, 0, need);
  return block ? count_new_block(&heap->segment, block) : malloc_unusual(heap, need - TAG_BYTES);
}

static SNUG_HOT void *malloc_from(struct segment *segment, uint32_t block, uint32_t need) {
  return block ? count_new_block(segment, engine_cut(segment, block, need))
               : malloc_top(heap_of(segment), need);
}

static SNUG_APART void *malloc_listed(struct segment *segment, uint32_t need) {
  return malloc_from(segment, bins_search(segment, &tuned_of(segment)->bins, need), need);
}

static SNUG_APART void *malloc_tagged(snug_heap *heap, size_t size) {
  struct segment *segment = &heap->segment;
  /* Half, since malloc_top may pass on a size that has been rounded up. */
  if (unlikely(size > SNUG_HEAP_MAX_REQUEST / 2))
    return malloc_unusual(heap, size);
  uint32_t need = engine_size_for(segment, size);
  const struct bins *bins = &tuned_of(segment)->bins;
  return bins_may_list(bins, need) ? malloc_listed(segment, need)
                                   : malloc_from(segment, bins_newest_for(bins, need), need);
}

void *snug_heap_malloc(snug_heap *heap, size_t size) {
  struct segment *segment = &heap->segment;
  if (!is_plain(heap))
    return malloc_unusual(heap, size);
  if (size - 1 >= largest_slot(segment))
    return malloc_tagged(heap, size);
  size_t slot_size = slot_size_for(segment, size);
  struct size_class *class = class_of(segment, slot_size);
  if (!unlikely(!class->partial))
    return slot_alloc(segment, class, slot_size);
  return class_wants_slab(class, slot_size) ? malloc_slab(heap, size) : malloc_tagged(heap, size);
}

static SNUG_APART void free_tagged(snug_heap *heap, void *pointer) {
  size_t offset = segment_offset(&heap->segment, pointer);
  if (unlikely(block_misuse(&heap->segment, offset)))
    free_unusual(heap, pointer);
  else
    tagged_release(&heap->segment, (uint32_t)offset);
}

void snug_heap_free(snug_heap *heap, void *pointer) {
  struct segment *segment = &heap->segment;
  if (is_plain(heap)) {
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
  free_unusual(heap, pointer);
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
  if (is_plain(heap) && size - 1 < SNUG_HEAP_MAX_REQUEST) {
    struct slot slot = slot_at(segment, offset);
    if (!live_usable(segment, slot, offset, &usable)) {
      if (slot.slab)
        return size <= usable ? pointer : realloc_moving(heap, pointer, size, usable);
      return usable - size < MIN_BLOCK ? pointer : realloc_tagged(heap, (uint32_t)offset, size);
    }
  }
  return realloc_unusual(heap, pointer, size);
}
