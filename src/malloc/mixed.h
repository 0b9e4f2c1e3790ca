/* Mixed slabs, whose blocks have any size and alignment, and no tags.
 *
 * A uniform slab becomes one, with no block moved, when its free slots are wanted for other sizes
 * or its free pages by the kernel. A new one is made for aligned blocks that a tag would push a
 * whole step of the alignment apart. A mixed slab that empties goes back to the engine.
 *
 * Each granule of 16 bytes has two bits, in a table at the end of the area:
 *
 *   blocks  | descriptor | 48 B      | free  | 16 B | free      |
 *   free      0  0  0  0   0   0   0   1   1   0      1   1   1
 *   last      0  0  0  1   0   0   1   1   1   1      1   1   1
 *
 * So free neighbours merge by themselves. Whatever happens to its neighbours, a live block comes
 * just after a `last` bit and ends at the next, so free finds its size without the lock.
 *
 * The map's entry for a frame has class 0, and above that its place in the slab, from 1. */
#ifndef SNUG_MIXED_H
#define SNUG_MIXED_H

#include "slab.h"

enum {
  FRAME_GRANULES = FRAME / ALIGNMENT,
  MAX_MIXED_SLAB = CHUNK, /* the size of a new one. Less: its first frame is a larger waste */
  /* A bin for each length of run up to a frame, and then for each number of frames. */
  MIXED_BINS = FRAME_GRANULES + MAX_MIXED_SLAB / FRAME
};

/* Lengths are in granules. */
struct mixed_slab {
  struct slab_head head;
  uint16_t used, frames, bin;
  uint16_t longest[]; /* for each frame: no free run that starts in it is longer */
};

/* An arena's mixed slabs, in rings by their longest free run. */
struct mixed {
  uint64_t filled[MIXED_BINS / 64];
  struct link *bins[MIXED_BINS];
};

static SNUG_HOT bool entry_is_mixed(uint32_t entry) {
  return entry && !entry_class(entry);
}

static SNUG_HOT struct bitmap last_granules(struct area *area) {
  return (struct bitmap){(uint64_t *)area_at(area, AREA_BITMAPS), 2};
}

static SNUG_HOT struct bitmap free_granules(struct area *area) {
  return (struct bitmap){last_granules(area).words + 1, 2};
}

/* The size of a block in a mixed slab, which must be a used one. It needs no lock. */
static SNUG_HOT size_t mixed_checked_size(const void *pointer, uint32_t entry) {
  struct area *area = area_of(pointer);
  size_t offset = area_offset(pointer), first = offset / ALIGNMENT;
  if (unlikely(offset % ALIGNMENT || (entry == 1 << 8 && offset % FRAME == 0) ||
               !bitmap_get(last_granules(area), first - 1)))
    report_misuse(SNUG_INVALID_POINTER, pointer);
  if (unlikely(bitmap_get(free_granules(area), first)))
    report_misuse(SNUG_DOUBLE_FREE, pointer);
  return (bitmap_find(last_granules(area), first, SIZE_MAX, true) + 1 - first) * ALIGNMENT;
}

/* Turns a uniform slab that has a free slot into a mixed one, or frees it if it is empty. */
bool mixed_convert(struct mixed *mixed, struct slabs *slabs, struct slab *slab);
/* Adds an empty slab. */
bool mixed_make(struct mixed *mixed, struct pool *pool, bool may_grow);

/* As slabs_take, for blocks of `size`, a multiple of 16. They hold their keys. */
void **mixed_take(struct mixed *mixed, size_t size, size_t alignment, void **top, void **floor);
/* Gives the size that the block had. */
size_t mixed_give(struct mixed *mixed, void *block);

#endif
