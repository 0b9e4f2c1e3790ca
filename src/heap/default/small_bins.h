/* The small form's index: 32 lists of free blocks, under one word with a bit for each
 * list that has any. Beside bins.h it has coarser ranges, and takes the first block that
 * fits and not the best, which makes it a fraction of the code. */
#ifndef SNUG_DEFAULT_SMALL_BINS_H
#define SNUG_DEFAULT_SMALL_BINS_H

#include "../control.h"
#include "../list.h"

/* There is a list for every 8 bytes below EXACT_BYTES, and two for each power of two up to 4 KiB.
 * From there, which is FIRST_WIDE_BIN, each list has two whole powers of two. The last list takes
 * every block of 4 MiB or more. */
enum {
  SMALL_BINS = 32,
  EXACT_BYTES = 128, /* more: fewer splits and a faster search, for fewer lists of large blocks */
  FIRST_WIDE_BIN = 26,
  SMALL_CANDIDATES = 3 /* more: fewer blocks passed over, for a longer worst case */
};

struct SNUG_OVERLAY small_bins {
  uint32_t filled;
  word heads[SMALL_BINS];
};

enum { SMALL_HEADS = STRATEGY_STATE + offsetof(struct small_bins, heads) };

static SNUG_TINY struct small_bins *small_bins_of(const struct segment *segment) {
  return (struct small_bins *)segment_at(segment, STRATEGY_STATE);
}

static SNUG_HOT uint32_t small_bin_of(uint32_t size) {
  if (size < EXACT_BYTES)
    return size / 8;
  /* Shifted so, a size has two bits left, which say in which half of its power of two it is. */
  uint32_t shift = 30 - leading_zeros(size);
  uint32_t bin = 2 * shift + (size >> shift) + (EXACT_BYTES / 8 - 2 * highest_bit(EXACT_BYTES));
  if (unlikely(bin > FIRST_WIDE_BIN)) {
    bin = FIRST_WIDE_BIN + (bin - FIRST_WIDE_BIN) / 4;
    bin = bin < SMALL_BINS ? bin : SMALL_BINS - 1;
  }
  return bin;
}

static SNUG_TINY uint32_t small_bin_head(uint32_t bin) {
  return SMALL_HEADS + bin * TAG_BYTES;
}

static SNUG_HOT void small_bins_add(struct segment *segment, uint32_t block, uint32_t size) {
  uint32_t bin = small_bin_of(size);
  small_bins_of(segment)->filled |= 1U << bin;
  list_insert(segment, small_bin_head(bin), block);
}

static SNUG_HOT void small_bins_remove(struct segment *segment, uint32_t block) {
  uint32_t next = list_next(segment, block), back = list_back(segment, block);
  list_remove(segment, block);
  if (!next && back < small_bin_head(SMALL_BINS))
    small_bins_of(segment)->filled ^= 1U << (back - SMALL_HEADS) / TAG_BYTES;
}

/* The first that fits of the first few blocks on the request's own list or, failing that, the
 * first block of the next list that has any. That one always fits, so at most two lists are read.
 */
static SNUG_HOT uint32_t small_bins_find(const struct segment *segment, uint32_t size) {
  uint32_t own = small_bin_of(size);
  for (uint32_t filled = small_bins_of(segment)->filled >> own; filled; filled &= filled - 1) {
    uint32_t block = list_next(segment, small_bin_head(own + lowest_bit32(filled)));
    uint32_t left = SMALL_CANDIDATES;
    heap_assume(block);
    do {
      if (block_size(segment, block) >= size)
        return block;
    } while (--left && (block = list_next(segment, block)));
  }
  return 0;
}

/* The largest size for which a search succeeds. */
static inline uint32_t small_bins_largest(const struct segment *segment) {
  uint32_t head = small_bin_head(highest_bit(small_bins_of(segment)->filled | 1));
  return list_largest(segment, head, SMALL_CANDIDATES);
}

#endif
