/* What the default strategy keeps in the heap for itself, and its table: the
 * slabs' classes, then the heads of the bins. Part of fit/snug.c, whose engine
 * it uses.
 *
 * A heap of fixed size has a table to suit that size in its control block. One
 * that grows starts with a single list and no slabs, and allocates its table
 * once it has enough blocks to need one. */
#ifndef SNUG_OVERHEAD_H
#define SNUG_OVERHEAD_H

#include "fit/snug.h"

enum {
  /* A fixed heap spends at most 1/64 of itself on bins, and has a class for
   * each size of which it could hold 512. */
  BINS_SHARE = 64,
  SLOTS_FOR_CLASS = 512,
  BUILTIN_TABLE = offsetof(struct tuned, until_table) + sizeof(uint32_t)
};

static SNUG_APART uint32_t overhead_alloc(struct segment *segment, uint32_t bytes) {
  uint32_t block = engine_alloc(segment, engine_size_for(segment, bytes));
  if (block)
    heap_of(segment)->overhead += block_size(segment, block);
  return block;
}

static inline void overhead_free(struct segment *segment, uint32_t block) {
  if (block) {
    heap_of(segment)->overhead -= block_size(segment, block);
    engine_discard(segment, block);
  }
}

struct table_shape {
  uint32_t max_slot, bins, shift;
};

static inline struct table_shape table_shape(const snug_heap_config *config, uint32_t size) {
  uint32_t max_slot = size / SLOTS_FOR_CLASS < MAX_SLOT ? size / SLOTS_FOR_CLASS & ~7U : MAX_SLOT;
  uint32_t shift = 0;
  while (4 * bin_of(size, shift) > size / BINS_SHARE)
    shift++;
  struct table_shape shape = {FULL_BUILD && !config->settings ? max_slot : 0,
                              bin_of(size, shift) + 1, shift};
  return shape;
}

/* `fixed_size` is 0 for a heap that grows. */
static inline struct table_shape builtin_shape(const snug_heap_config *config,
                                               uint32_t fixed_size) {
  struct table_shape one_list = {0, 1, 16};
  return FULL_BUILD && !fixed_size ? one_list
                                   : table_shape(config, fixed_size ? fixed_size : UINT32_MAX);
}

/* Where in the table the heads are. */
static inline uint32_t table_heads(struct table_shape shape) {
  return shape.max_slot ? (uint32_t)sizeof(struct slab_table) + shape.max_slot : 0;
}

static inline uint32_t table_bytes(struct table_shape shape) {
  return table_heads(shape) + 4 * shape.bins;
}

static inline void table_install(struct segment *segment, uint32_t table,
                                 struct table_shape shape) {
  struct tuned *tuned = tuned_of(segment);
  tuned->table = table;
  tuned->max_slot = shape.max_slot & ~segment->mask;
  memset(slab_table(segment), 0, table_heads(shape));
  bins_init(segment, &tuned->bins, table + table_heads(shape), shape.bins, shape.shift);
}

/* Free blocks never touch, so there are no more of them to move than used ones. To
 * bound that, a source that refuses the table is asked again only for as many blocks more.
 * Returns `pointer`, so that malloc can end with this call. */
static SNUG_COLD void *table_make(struct segment *segment, void *pointer) {
  if (tuned_of(segment)->until_table < -BLOCKS_FOR_TABLE)
    return pointer;
  struct bins *bins = &tuned_of(segment)->bins;
  struct table_shape shape = table_shape(heap_of(segment)->config, UINT32_MAX);
  uint32_t table = overhead_alloc(segment, table_bytes(shape));
  if (table) {
    bins_add(segment, bins, 0, 0);
    uint32_t block = list_next(segment, BUILTIN_TABLE);
    table_install(segment, table, shape);
    tuned_of(segment)->until_table += HAS_TABLE;
    for (uint32_t next; block; block = next) {
      next = list_next(segment, block);
      bins_add(segment, bins, block, block_size(segment, block));
    }
  }
  return pointer;
}

/* Counts a new tagged block of the caller's, and returns its address. */
static SNUG_HOT void *count_new_block(struct segment *segment, uint32_t block) {
  struct tuned *tuned = tuned_of(segment);
  heap_count_used(&tuned->heap, block_size(segment, block));
  if (FULL_BUILD && unlikely(--tuned->until_table < 0))
    return table_make(segment, segment_at(segment, block));
  return segment_at(segment, block);
}

static inline void map_drop(struct segment *segment) {
  struct tuned *tuned = tuned_of(segment);
  overhead_free(segment, tuned->map);
  overhead_free(segment, slab_table(segment)->next_map);
  tuned->map = tuned->mapped = slab_table(segment)->next_map = 0;
}

/* For a heap with no blocks of the caller's. It has a map if one was begun for a
 * slab that was then never made. */
static SNUG_COLD void overhead_drop(struct segment *segment) {
  if (largest_slot(segment))
    map_drop(segment);
  if (tuned_of(segment)->table != BUILTIN_TABLE)
    overhead_free(segment, tuned_of(segment)->table);
  snug_default_reset(heap_of(segment));
}

/* Ends a free, which took `bytes` out of use. */
static SNUG_HOT void count_freed(struct segment *segment, uint32_t bytes) {
  snug_heap *heap = heap_of(segment);
  if (unlikely(!(heap->used -= bytes)) && heap->overhead && FULL_BUILD)
    overhead_drop(segment);
}

#endif
