/* The default index: a list of free blocks for each range of sizes, under a
 * bitmap of the lists that have any.
 *
 * Each power of two is divided into 8 ranges, as in a floating-point number; from
 * FINE_BINS on, into 2. A search takes the best of the first BIN_CANDIDATES blocks
 * on the request's own list or, failing that, the first on the next list that has any:
 * nearly a best fit, in bounded time. The includer defines both constants.
 *
 * The newest free block waits outside the lists. It is the likeliest to be merged or cut
 * again, and then no list is touched at all. The ceiling is an upper bound on the sizes in the
 * lists, so a larger request skips the search. It rises as blocks are listed, and falls when a
 * search finds nothing. */
#ifndef SNUG_BINS_H
#define SNUG_BINS_H

#include "../list.h"

enum {
  BIN_BITS = 3,
  CLOSE_FIT = 128, /* a search ends at a block within 1/128 of the size: sooner, for a looser fit */
  BIN_COUNT = FINE_BINS + (((30 - BIN_BITS) << BIN_BITS) - FINE_BINS) / 4,
  BIN_WORDS = BIN_COUNT / 64 + 1
};

struct SNUG_OVERLAY bins {
  uint64_t filled[BIN_WORDS];
  uint32_t newest, newest_size; /* both 0 if there is none */
  uint32_t ceiling;             /* no block on a list is larger */
  uint32_t heads;               /* the offset of the lists' heads */
  uint16_t count;               /* how many heads there are */
  /* A small heap has one list for 2^shift ranges, and searches it 2^shift times as far. */
  uint8_t shift;
};

static SNUG_HOT uint32_t bin_of(uint32_t size, uint32_t shift) {
  uint32_t exponent = highest_bit(size | 8U << BIN_BITS) - BIN_BITS;
  uint32_t bin = ((exponent - 3) << BIN_BITS) + (size >> exponent);
  if (unlikely(bin > FINE_BINS))
    bin = FINE_BINS + (bin - FINE_BINS) / 4;
  return bin >> shift;
}

static SNUG_HOT uint32_t bin_head(const struct bins *bins, uint32_t bin) {
  return bins->heads + 4 * bin;
}

/* Starts with empty lists, whose heads are at `heads`. */
static inline void bins_init(struct segment *segment, struct bins *bins, uint32_t heads,
                             uint32_t count, uint32_t shift) {
  memset(bins->filled, 0, sizeof bins->filled);
  bins->newest = bins->newest_size = bins->ceiling = 0;
  bins->heads = heads;
  bins->count = (uint16_t)count;
  bins->shift = (uint8_t)shift;
  for (uint32_t bin = 0; bin < count; bin++)
    list_write(segment, bin_head(bins, bin), 0);
}

static SNUG_HOT void bins_add(struct segment *segment, struct bins *bins, uint32_t block,
                              uint32_t size) {
  uint32_t older = bins->newest, older_size = bins->newest_size;
  bins->newest = block;
  bins->newest_size = size;
  if (older) {
    uint32_t bin = bin_of(older_size, bins->shift);
    bins->ceiling |= older_size;
    bins->filled[bin / 64] |= (uint64_t)1 << bin % 64;
    list_insert(segment, bin_head(bins, bin), older);
  }
}

static SNUG_HOT void bins_remove(struct segment *segment, struct bins *bins, uint32_t block) {
  if (block == bins->newest) {
    bins->newest = bins->newest_size = 0;
    return;
  }
  uint32_t back = list_back(segment, block), next = list_next(segment, block), bin;
  list_remove(segment, block);
  if (!next && (bin = (back - bins->heads) / 4) < bins->count)
    bins->filled[bin / 64] &= ~((uint64_t)1 << bin % 64);
}

/* The first list from `bin` on that has blocks, or BIN_COUNT. */
static SNUG_HOT uint32_t bins_next_filled(const struct bins *bins, uint32_t bin) {
  uint64_t filled = bins->filled[bin / 64] >> bin % 64;
  if (filled)
    return bin + lowest_bit(filled);
  for (uint32_t at = bin / 64 + 1; at < BIN_WORDS; at++)
    if (bins->filled[at])
      return 64 * at + lowest_bit(bins->filled[at]);
  return BIN_COUNT;
}

/* False if only the newest block can serve `size`. */
static SNUG_HOT bool bins_may_list(const struct bins *bins, uint32_t size) {
  return size <= bins->ceiling;
}

static SNUG_HOT uint32_t bins_newest_for(const struct bins *bins, uint32_t size) {
  return bins->newest_size >= size ? bins->newest : 0;
}

/* For a size that a list may serve. */
static SNUG_HOT uint32_t bins_search(const struct segment *segment, struct bins *bins,
                                     uint32_t size) {
  /* What the best block has beyond `size`. For one too small, that wraps to -size or more. */
  uint32_t best = bins_newest_for(bins, size), least = best ? bins->newest_size - size : 0 - size;
  if (least < MIN_BLOCK)
    return best;
  uint32_t own = bin_of(size, bins->shift), bin = bins_next_filled(bins, own);
  if (bin == BIN_COUNT) {
    bins->ceiling = size - 1;
    return best;
  }
  if (bin == own) {
    uint32_t block = list_next(segment, bin_head(bins, bin)),
             left = (uint32_t)BIN_CANDIDATES << bins->shift;
    bool found = false;
    do {
      uint32_t excess = block_size(segment, block) - size;
      if (excess < least) {
        if (excess <= size / CLOSE_FIT)
          return block;
        best = block, least = excess, found = true;
      }
      block = list_next(segment, block);
      /* The list ends at 0, and at a link that was overwritten to lead outside. */
    } while (block - 1 < segment->top && --left);
    if (found)
      return best;
    if ((bin = bins_next_filled(bins, bin + 1)) == BIN_COUNT)
      return best;
  }
  uint32_t block = list_next(segment, bin_head(bins, bin));
  return block_size(segment, block) - size < least ? block : best;
}

static SNUG_HOT uint32_t bins_find(const struct segment *segment, struct bins *bins,
                                   uint32_t size) {
  return bins_may_list(bins, size) ? bins_search(segment, bins, size) : bins_newest_for(bins, size);
}

/* The largest size for which a search succeeds. */
static inline uint32_t bins_largest(const struct segment *segment, const struct bins *bins) {
  uint32_t bin = bins->count - 1U;
  while (bin && !list_next(segment, bin_head(bins, bin)))
    bin--;
  uint32_t listed =
      list_largest(segment, bin_head(bins, bin), (uint32_t)BIN_CANDIDATES << bins->shift);
  return listed > bins->newest_size ? listed : bins->newest_size;
}

#endif
