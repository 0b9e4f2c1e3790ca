/* The default index: a list of free blocks for each range of sizes, under a
 * bitmap of the lists that have any.
 *
 * Each power of two is divided into 2^BIN_BITS ranges, as in a floating-point
 * number. A search takes the best of the first BIN_CANDIDATES blocks on the
 * request's own list or, failing that, on the next list that has any: nearly a
 * best fit, in bounded time. The includer defines both constants. */
#ifndef SNUG_BINS_H
#define SNUG_BINS_H

#include "../list.h"

enum { BIN_COUNT = (30 - BIN_BITS) << BIN_BITS, BIN_WORDS = BIN_COUNT / 64 + 1 };

struct SNUG_OVERLAY bins {
  uint64_t filled[BIN_WORDS];
  uint32_t heads; /* the offset of the lists' heads */
  uint16_t count; /* how many heads there are */
  uint16_t shift; /* a small heap makes do with one list for 2^shift ranges */
};

static SNUG_HOT uint32_t bin_of(uint32_t size, uint32_t shift) {
  uint32_t exponent = highest_bit(size | 8U << BIN_BITS) - BIN_BITS;
  return (((exponent - 3) << BIN_BITS) + (size >> exponent)) >> shift;
}

static SNUG_HOT uint32_t bin_head(const struct bins *bins, uint32_t bin) {
  return bins->heads + 4 * bin;
}

/* Starts with empty lists, whose heads are at `heads`. */
static inline void bins_init(struct segment *segment, struct bins *bins, uint32_t heads,
                             uint32_t count, uint32_t shift) {
  memset(bins->filled, 0, sizeof bins->filled);
  bins->heads = heads;
  bins->count = (uint16_t)count;
  bins->shift = (uint16_t)shift;
  for (uint32_t bin = 0; bin < count; bin++)
    list_write(segment, bin_head(bins, bin), 0);
}

static SNUG_HOT void bins_add(struct segment *segment, struct bins *bins, uint32_t block,
                              uint32_t size) {
  uint32_t bin = bin_of(size, bins->shift);
  list_insert(segment, bin_head(bins, bin), block);
  bins->filled[bin / 64] |= (uint64_t)1 << bin % 64;
}

static SNUG_HOT void bins_remove(struct segment *segment, struct bins *bins, uint32_t block) {
  uint32_t bin = (list_back(segment, block) - bins->heads) / 4;
  bool emptied = !list_next(segment, block) & (bin < bins->count);
  list_remove(segment, block);
  bins->filled[bin / 64 % BIN_WORDS] &= ~((uint64_t)emptied << bin % 64);
}

/* The first list from `bin` on that has blocks, or BIN_COUNT. */
static SNUG_HOT uint32_t bins_next_filled(const struct bins *bins, uint32_t bin) {
  uint32_t at = bin / 64;
  uint64_t filled = bins->filled[at] & ~(uint64_t)0 << bin % 64;
  while (!filled) {
    if (++at == BIN_WORDS)
      return BIN_COUNT;
    filled = bins->filled[at];
  }
  return 64 * at + lowest_bit(filled);
}

/* The candidate on a list that exceeds `size` by least, or 0 if none fits. */
static SNUG_HOT uint32_t bins_best(const struct segment *segment, uint32_t head, uint32_t size) {
  uint32_t best = 0, least = 0 - size; /* a block that is too small wraps to this or more */
  uint32_t block = list_next(segment, head), left = BIN_CANDIDATES;
  do {
    uint32_t excess = block_size(segment, block) - size;
    best = excess < least ? block : best;
    least = excess < least ? excess : least;
    block = list_next(segment, block);
  } while (least && block - 1 < segment->top && --left);
  return best;
}

static SNUG_HOT uint32_t bins_find(const struct segment *segment, const struct bins *bins,
                                   uint32_t size) {
  /* At most twice round: every block on a later list fits. */
  for (uint32_t bin = bin_of(size, bins->shift);; bin++) {
    bin = bins_next_filled(bins, bin);
    if (bin == BIN_COUNT)
      return 0;
    uint32_t block = bins_best(segment, bin_head(bins, bin), size);
    if (block)
      return block;
  }
}

/* The largest size for which a search succeeds. */
static inline uint32_t bins_largest(const struct segment *segment, const struct bins *bins) {
  uint32_t bin = bins->count - 1U, largest = 0;
  while (bin && !list_next(segment, bin_head(bins, bin)))
    bin--;
  uint32_t block = bin_head(bins, bin);
  for (int left = BIN_CANDIDATES; left && (block = list_next(segment, block)); left--)
    largest = block_size(segment, block) > largest ? block_size(segment, block) : largest;
  return largest;
}

#endif
