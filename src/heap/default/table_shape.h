/* The size and the place of the full form's table, which table.h makes and the checker verifies. */
#ifndef SNUG_DEFAULT_TABLE_SHAPE_H
#define SNUG_DEFAULT_TABLE_SHAPE_H

#include "../stamp.h"
#include "state.h"

enum {
  /* A fixed heap spends at most 1/64 of itself on bins, and has a class for
   * each size of which it could hold 512. */
  BINS_SHARE = 64,
  SLOTS_FOR_CLASS = 512
};

/* Where the table in the control block is. A fixed heap has room for a stamp before it. */
static inline uint32_t builtin_table(bool is_fixed) {
  enum { STATE_END = offsetof(struct full_heap, until_table) + sizeof(uint32_t) };
  (void)sizeof(char[(int)STATE_END <= (int)STAMP_OFFSET ? 1 : -1]);
  return SNUG_HOSTED && is_fixed ? STAMP_END : STATE_END;
}

struct table_shape {
  uint32_t max_slot, bins, shift;
};

static inline struct table_shape table_shape(unsigned settings, uint32_t size) {
  uint32_t max_slot = size / SLOTS_FOR_CLASS < MAX_SLOT ? size / SLOTS_FOR_CLASS & ~7U : MAX_SLOT;
  uint32_t shift = 0;
  while (4 * bin_of(size, shift) > size / BINS_SHARE)
    shift++;
  struct table_shape shape = {settings & SNUG_NO_SLABS ? 0 : max_slot, bin_of(size, shift) + 1,
                              shift};
  return shape;
}

/* `fixed_size` is 0 for a heap that grows. */
static inline struct table_shape builtin_shape(unsigned settings, uint32_t fixed_size) {
  struct table_shape one_list = {0, 1, 7}; /* there are fewer than 2^7 bins */
  return fixed_size ? table_shape(settings, fixed_size) : one_list;
}

/* Where in the table the heads are. */
static inline uint32_t table_heads(struct table_shape shape) {
  return shape.max_slot ? (uint32_t)sizeof(struct slab_table) + shape.max_slot : 0;
}

static inline uint32_t table_bytes(struct table_shape shape) {
  return table_heads(shape) + 4 * shape.bins;
}

/* The size for which a segment was laid out, or 0 if it was to grow. */
static inline uint32_t segment_fixed_size(const struct segment *segment) {
  return heap_of(segment)->growth == GROWTH_NONE ? segment->end : 0;
}

static inline bool table_is_builtin(const struct segment *segment) {
  return full_of(segment)->table < segment->first;
}

#endif
