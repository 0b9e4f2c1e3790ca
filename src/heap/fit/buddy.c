/* The buddy system: a block's size is a power of two, and its payload's address
 * is a multiple of that size. A block splits into halves, and merges only with
 * its buddy: the other half, whose address differs in one bit.
 *
 *   |              64               |
 *   |      32       |      32       |
 *   |  16   |  16   |
 *
 * The heap's own size need be no power of two: a block cut from the top starts
 * at the next multiple of its size, and the gap below becomes free blocks. */
#include "explicit.h"

static uint32_t buddy_address(const struct segment *segment, uint32_t block) {
  return (uint32_t)(uintptr_t)segment_at(segment, block);
}

/* The distance from `block` up to a multiple of `size`. */
static uint32_t buddy_gap(const struct segment *segment, uint32_t block, uint32_t size) {
  return (0 - buddy_address(segment, block)) & (size - 1);
}

static uint32_t buddy_round(uint32_t size) {
  return 2U << highest_bit(size - 1);
}

/* The buddy of `block` if that is free and whole, or 0. */
static uint32_t buddy_if_free(const struct segment *segment, uint32_t block, uint32_t size) {
  bool upper = buddy_address(segment, block) & size;
  if (upper ? block - segment->first < size : block + size == segment->top)
    return 0;
  uint32_t buddy = upper ? block - size : block + size;
  return !block_is_used(segment, buddy) && block_size(segment, buddy) == size ? buddy : 0;
}

static void buddy_set_free(struct segment *segment, uint32_t block, uint32_t size,
                           bool follows_used) {
  block_set_free(segment, block, size, follows_used);
  block_set_follows_used(segment, block + size, false);
  snug_segregated_add(segment, block, size);
}

static void buddy_set_used(struct segment *segment, uint32_t block, uint32_t size) {
  snug_classic_set_used(segment, block, size, block_follows_used(segment, block));
  if (block + size != segment->top)
    block_set_follows_used(segment, block + size, true);
}

/* Merges a block that is in no list for as long as its buddy is free, and lists the result. */
static uint32_t buddy_merge(struct segment *segment, uint32_t block) {
  uint32_t size = block_size(segment, block);
  for (uint32_t buddy; (buddy = buddy_if_free(segment, block, size)); size *= 2) {
    list_remove(segment, buddy);
    block_erase(segment, buddy < block ? block : buddy);
    block = buddy < block ? buddy : block;
  }
  buddy_set_free(segment, block, size, block_follows_used(segment, block));
  return block;
}

/* The sweep that deferred coalescing makes when a search fails. */
static void buddy_merge_all(struct segment *segment) {
  for (uint32_t block = segment->first; block != segment->top; block += block_size(segment, block))
    if (!block_is_used(segment, block)) {
      list_remove(segment, block);
      block = buddy_merge(segment, block);
    }
}

/* Halves a block that is in no list until it has `size` bytes, and marks it used. */
static void buddy_split(struct segment *segment, uint32_t block, uint32_t size) {
  for (uint32_t have = block_size(segment, block); have > size; have /= 2)
    if (block + have == segment->top)
      segment->top -= have / 2;
    else
      buddy_set_free(segment, block + have / 2, have / 2, false);
  buddy_set_used(segment, block, size);
}

static uint32_t buddy_cut_top(struct segment *segment, uint32_t size) {
  uint32_t start = segment->top, gap = buddy_gap(segment, start, size);
  if (!snug_classic_reserve(segment, gap + size))
    return 0;
  segment->top = start + gap + size;
  /* The gap has a block for each bit of its length, the smallest lowest. */
  uint32_t block = start;
  for (; gap; gap &= gap - 1) {
    buddy_set_free(segment, block, gap & (0 - gap), block == start);
    block += block_size(segment, block);
  }
  snug_classic_set_used(segment, block, size, block == start);
  return block;
}

static uint32_t buddy_alloc(struct segment *segment, size_t bytes, uint32_t alignment) {
  uint32_t size = buddy_round(snug_classic_size_for(segment, bytes));
  size = size < alignment ? alignment : size;
  uint32_t block = snug_segregated_find(segment, size);
  if (!block && strategy_has(segment, SNUG_DEFER_COALESCING)) {
    buddy_merge_all(segment);
    block = snug_segregated_find(segment, size);
  }
  if (block) {
    list_remove(segment, block);
    buddy_split(segment, block, size);
  } else if (!(block = buddy_cut_top(segment, size))) {
    return 0;
  }
  heap_count_alloc(heap_of(segment), size);
  return block;
}

/* The top takes back the last block, and every free block below it. */
static void buddy_lower_top(struct segment *segment, uint32_t block) {
  bool follows_used = block_follows_used(segment, block);
  block_erase(segment, block);
  for (; !follows_used; follows_used = block_follows_used(segment, block)) {
    block -= *block_footer_before(segment, block);
    list_remove(segment, block);
  }
  segment->top = block;
}

static void buddy_release(struct segment *segment, uint32_t block) {
  uint32_t size = block_size(segment, block);
  heap_count_free(heap_of(segment), size);
  if (block + size == segment->top)
    buddy_lower_top(segment, block);
  else if (strategy_has(segment, SNUG_DEFER_COALESCING))
    buddy_set_free(segment, block, size, block_follows_used(segment, block));
  else
    buddy_merge(segment, block);
}

/* Takes the `bytes` at `next` from the free blocks or the top, if they are all there. */
static bool buddy_claim(struct segment *segment, uint32_t next, uint32_t bytes) {
  if (next == segment->top) {
    bool reserved = snug_classic_reserve(segment, bytes);
    segment->top += reserved ? bytes : 0;
    return reserved;
  }
  for (uint32_t block = next; block - next < bytes; block += block_size(segment, block))
    if (block_is_used(segment, block))
      return false;
  for (uint32_t block = next; block - next < bytes; block += block_size(segment, block))
    list_remove(segment, block);
  return true;
}

static uint32_t buddy_resize(struct segment *segment, uint32_t block, size_t bytes,
                             bool may_slide) {
  (void)may_slide;
  uint32_t have = block_size(segment, block);
  uint32_t size = buddy_round(snug_classic_size_for(segment, bytes));
  if (size <= have)
    buddy_split(segment, block, size);
  else if (!buddy_gap(segment, block, size) && buddy_claim(segment, block + have, size - have))
    buddy_set_used(segment, block, size);
  else
    return 0;
  heap_count_resize(heap_of(segment), have, size);
  return block;
}

static uint32_t buddy_yield(const struct segment *segment, uint32_t block, uint32_t size) {
  uint32_t largest = 1U << highest_bit(size | 1);
  return buddy_gap(segment, block, largest) + largest <= size ? largest : largest / 2;
}

static size_t buddy_largest(const struct segment *segment) {
  return snug_classic_largest(segment, buddy_yield);
}

static size_t buddy_span(size_t size) {
  return size > 1U << 30 ? size : 2 * (size_t)buddy_round((uint32_t)size);
}

static const char *buddy_check(const struct segment *segment, struct audit *audit) {
  for (uint32_t block = segment->first, size; block != segment->top; block += size) {
    audit->where = block;
    size = block_size(segment, block);
    if (size & (size - 1) || buddy_gap(segment, block, size))
      return "a block's size is a power of two that divides its address";
    if (!block_is_used(segment, block) && !strategy_has(segment, SNUG_DEFER_COALESCING) &&
        buddy_if_free(segment, block, size))
      return "no two buddies are both free";
  }
  return snug_segregated_check(segment, audit);
}

static const struct policy buddy_policy = {
    .least_alignment = MIN_BLOCK,
    .settings = CLASSIC_SETTINGS,
    .free_blocks_touch = true,
    .state_bytes = snug_classic_state_bytes,
    .alloc = buddy_alloc,
    .release = buddy_release,
    .resize = buddy_resize,
    .usable = tagged_usable,
    .largest = buddy_largest,
    .span = buddy_span,
};

const snug_strategy snug_buddy = {
    .policy = &buddy_policy,
    .state_bytes = SEGREGATED_LISTS * sizeof(word),
    .find = snug_segregated_find,
    .add = snug_segregated_add,
    .remove = explicit_remove,
    .describe = explicit_describe,
    .check = buddy_check,
};
