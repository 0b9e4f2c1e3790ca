/* The blocks that the full form keeps in the heap for itself, and its table, which
 * holds the slabs' classes and then the heads of the bins.
 *
 * A heap of fixed size has a table to suit that size in its control block. One
 * that grows starts with a single list and no slabs, and allocates its table
 * once it has enough blocks to need one. */
#ifndef SNUG_DEFAULT_TABLE_H
#define SNUG_DEFAULT_TABLE_H

#include "table_shape.h"
#include "tagged.h"

static SNUG_HOT void overhead_count(struct segment *segment, uint32_t bytes) {
  snug_heap *heap = heap_of(segment);
  heap->overhead += bytes;
  heap->overhead_peak = heap->overhead > heap->overhead_peak ? heap->overhead : heap->overhead_peak;
}

static SNUG_APART uint32_t overhead_alloc(struct segment *segment, uint32_t bytes) {
  uint32_t block = engine_alloc(segment, engine_size_for(segment, bytes));
  if (block)
    overhead_count(segment, block_size(segment, block));
  return block;
}

static inline void overhead_free(struct segment *segment, uint32_t block) {
  if (block) {
    heap_of(segment)->overhead -= block_size(segment, block);
    engine_discard(segment, block);
  }
}

static inline void table_install(struct segment *segment, uint32_t table,
                                 struct table_shape shape) {
  struct full_heap *full = full_of(segment);
  full->table = table;
  full->max_slot = shape.max_slot & ~segment->mask;
  memset(slab_table(segment), 0, table_heads(shape));
  bins_init(segment, &full->bins, table + table_heads(shape), shape.bins, shape.shift);
}

/* Gives an empty segment the table in its control block. */
static inline void table_start(struct segment *segment) {
  struct full_heap *full = full_of(segment);
  uint32_t fixed_size = segment_fixed_size(segment);
  full->until_table = BLOCKS_FOR_TABLE - 1 + (fixed_size ? HAS_TABLE : 0);
  table_install(segment, builtin_table(fixed_size), builtin_shape(full->heap.settings, fixed_size));
}

/* Allocates the table of a heap that grows, and moves the free blocks into its bins. Free
 * blocks never touch, so there are no more of them than used ones. That bounds the work,
 * provided that a heap whose source refuses the table stops asking after a few more blocks.
 * Returns `pointer`, so that malloc can end with this call. */
static SNUG_COLD void *table_make(struct segment *segment, void *pointer) {
  if (full_of(segment)->until_table < -BLOCKS_FOR_TABLE)
    return pointer;
  struct bins *bins = &full_of(segment)->bins;
  struct table_shape shape = table_shape(heap_of(segment)->settings, UINT32_MAX);
  uint32_t table = overhead_alloc(segment, table_bytes(shape));
  if (table) {
    bins_add(segment, bins, 0, 0);
    uint32_t block = list_next(segment, builtin_table(false));
    table_install(segment, table, shape);
    full_of(segment)->until_table += HAS_TABLE;
    for (uint32_t next; block; block = next) {
      next = list_next(segment, block);
      bins_add(segment, bins, block, block_size(segment, block));
    }
  }
  return pointer;
}

/* Counts a new tagged block of the caller's, and returns its address. */
static SNUG_HOT void *count_new_block(struct segment *segment, uint32_t block) {
  struct full_heap *full = full_of(segment);
  heap_count_alloc(&full->heap, block_size(segment, block));
  if (unlikely(--full->until_table < 0))
    return table_make(segment, segment_at(segment, block));
  return segment_at(segment, block);
}

static inline void map_drop(struct segment *segment) {
  struct full_heap *full = full_of(segment);
  overhead_free(segment, full->map);
  overhead_free(segment, slab_table(segment)->next_map);
  full->map = full->mapped = slab_table(segment)->next_map = 0;
}

/* Frees the table and the map, once the caller has freed every block. A map can
 * outlive the slabs if it was begun for a slab that was then never made. */
static SNUG_COLD void overhead_drop(struct segment *segment) {
  if (largest_slot(segment))
    map_drop(segment);
  if (!table_is_builtin(segment))
    overhead_free(segment, full_of(segment)->table);
  table_start(segment);
}

/* Ends a free that may have been the last. */
static SNUG_HOT void overhead_drop_if_empty(struct segment *segment) {
  if (unlikely(!heap_of(segment)->used) && heap_of(segment)->overhead)
    overhead_drop(segment);
}

#endif
