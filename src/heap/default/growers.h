/* Room for buffers that realloc grows a little at a time, and in turn.
 *
 * When such a buffer meets the block above it, it must move, and for a moment the heap holds it
 * twice. So the heap remembers where the last few of them end, and keeps a gap there:
 *
 *   | grower | gap ...  <- new blocks | grower ->        | top
 *
 * A new block is cut from a gap's far end. The grower above does not slide down into the gap,
 * and moves up when the gap runs short. A gap is an ordinary free block, which any request
 * may use. */
#ifndef SNUG_DEFAULT_GROWERS_H
#define SNUG_DEFAULT_GROWERS_H

#include "tagged.h"

/* These are fractions of a block's size: 16 stands for 1/16. */
enum {
  /* A block is a grower if realloc adds less than this. A larger step would outrun the gap. */
  GROWER_STEP = 16,
  /* A gap under SHORT_GAP is widened by GAP_GAIN. A smaller gain makes a fuller heap, but the
   * grower is copied more often. */
  SHORT_GAP = 16,
  GAP_GAIN = 8,
  /* A gap over this is more than the grower below needs, so the one above may slide into it. */
  WIDE_GAP = 2
};

static SNUG_HOT bool is_grower_end(const struct segment *segment, uint32_t offset) {
  const uint32_t *ends = full_of(segment)->grower_ends;
  bool found = false;
  if (unlikely(ends[0]))
    for (int i = 0; i < GROWERS; i++)
      found |= ends[i] == offset;
  return unlikely(found);
}

/* Takes the grower that ends at `end` off the list. */
static SNUG_APART void growers_remove(struct segment *segment, uint32_t end) {
  uint32_t *ends = full_of(segment)->grower_ends;
  int kept = 0;
  for (int i = 0; i < GROWERS; i++)
    if (ends[i] != end)
      ends[kept++] = ends[i];
  while (kept < GROWERS)
    ends[kept++] = 0;
}

/* For a block that is about to be freed, or to change its size by much. */
static SNUG_HOT void growers_forget(struct segment *segment, uint32_t block) {
  if (is_grower_end(segment, block + block_size(segment, block)))
    growers_remove(segment, block + block_size(segment, block));
}

/* Cuts a used block from the far end of a gap. */
static SNUG_APART uint32_t gap_cut(struct segment *segment, uint32_t gap, uint32_t size) {
  uint32_t have = block_size(segment, gap);
  return engine_drop_front(segment, engine_cut(segment, gap, have),
                           have - size < MIN_BLOCK ? 0 : have - size);
}

/* engine_cut, with regard for the growers. */
static SNUG_APART uint32_t growers_cut(struct segment *segment, uint32_t block, uint32_t size) {
  return block && is_grower_end(segment, block) ? gap_cut(segment, block, size)
                                                : engine_cut(segment, block, size);
}

/* The distance from `block` down to the nearest grower's end, or UINT32_MAX. */
static inline uint32_t gap_below(const struct segment *segment, uint32_t block) {
  uint32_t gap = UINT32_MAX;
  for (int i = 0; i < GROWERS; i++) {
    uint32_t end = full_of(segment)->grower_ends[i];
    gap = end && end <= block && block - end < gap ? block - end : gap;
  }
  return gap;
}

/* Grows a block to `size` and moves it up, to widen the gap below; or returns 0. */
static inline uint32_t gap_widen(struct segment *segment, uint32_t block, uint32_t size) {
  uint32_t have = block_size(segment, block);
  uint32_t gain = segment_round(segment, size / GAP_GAIN + MIN_BLOCK);
  if (!engine_grow(segment, block, size + gain))
    return 0;
  memmove(segment_at(segment, block + gain), segment_at(segment, block), have - TAG_BYTES);
  return engine_drop_front(segment, block, gain);
}

/* Puts a grower first on the list. If there is a narrow gap below it, grows it in a way that
 * keeps the gap, and returns where it is now. Otherwise returns 0, and leaves it to the engine. */
static SNUG_APART uint32_t grower_take_turn(struct segment *segment, uint32_t block,
                                            uint32_t size) {
  uint32_t *ends = full_of(segment)->grower_ends, end = block + block_size(segment, block);
  /* A buffer that has stopped growing needs no gap, so it is widened only after another's turn. */
  bool others_grew = ends[0] != end && is_grower_end(segment, end);
  growers_remove(segment, end);
  for (int i = GROWERS - 1; i > 0; i--)
    ends[i] = ends[i - 1];
  ends[0] = end;

  uint32_t gap = gap_below(segment, block);
  uint32_t moved = others_grew && gap < size / SHORT_GAP ? gap_widen(segment, block, size) : 0;
  return !moved && gap < size / WIDE_GAP && engine_grow(segment, block, size) ? block : moved;
}

/* engine_resize, with regard for the growers. */
static SNUG_HOT uint32_t growers_resize(struct segment *segment, uint32_t block, uint32_t size,
                                        bool may_slide) {
  uint32_t *ends = full_of(segment)->grower_ends;
  uint32_t have = block_size(segment, block), resized = 0;
  bool is_grower = may_slide && size > have && size - have <= have / GROWER_STEP;
  if (!is_grower)
    growers_forget(segment, block);
  else if (unlikely(ends[0] != block + have || (ends[1] && !block_follows_used(segment, block))))
    resized = grower_take_turn(segment, block, size);
  if (!resized)
    resized = engine_resize(segment, block, size, may_slide);
  if (resized && is_grower)
    ends[0] = resized + block_size(segment, resized);
  return resized;
}

#endif
