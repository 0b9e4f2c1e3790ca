/* The engine: splitting, merging, growth and resizing, written once.
 *
 * It is compiled once for each kind of heap, and calls the five functions declared
 * below, which the including file defines. The single-file build renames one instance,
 * so every name here begins with engine_ or index_. Sizes here are block sizes, from
 * engine_size_for. */
#include "block.h"

/* An index of the free blocks. It never writes a tag. A block's tags are valid
 * while it is in the index, but not yet when it is added. */
static SNUG_HOT void index_add(struct segment *segment, uint32_t block, uint32_t size);
static SNUG_HOT void index_remove(struct segment *segment, uint32_t block);
/* A free block of `size` or more, still in the index; or 0 to use the top. */
static SNUG_HOT uint32_t index_find(struct segment *segment, uint32_t size);

/* Moves the segment's end up by `missing` bytes or more, if it can. */
static SNUG_HOT bool engine_extend(struct segment *segment, uint32_t missing);
/* Where this is constantly false, the settings cost nothing. */
static SNUG_HOT bool engine_has(const struct segment *segment, enum snug_setting setting);

enum {
  engine_chunk = 4096, /* the textbook's step of growth */
  /* A block slides down only to win 1/8 of its size, which bounds the copying
   * of a block that keeps growing. It leaves a hole of 1/64, so that small
   * blocks go below it and do not fence it in from above. */
  engine_slide_gain = 8,
  engine_slide_hole = 64
};

static SNUG_HOT uint32_t engine_footer_bytes(const struct segment *segment) {
  return engine_has(segment, SNUG_FOOTERS_ALWAYS) ? TAG_BYTES : 0;
}

/* `bytes` is at most SNUG_HEAP_MAX_REQUEST. */
static SNUG_HOT uint32_t engine_size_for(const struct segment *segment, size_t bytes) {
  return block_size_for(segment, (uint32_t)bytes + engine_footer_bytes(segment));
}

static SNUG_HOT uint32_t engine_usable(const struct segment *segment, uint32_t size) {
  return size - TAG_BYTES - engine_footer_bytes(segment);
}

static SNUG_HOT void engine_set_used(struct segment *segment, uint32_t block, uint32_t size,
                                     bool follows_used) {
  block_set_used(segment, block, size, follows_used);
  if (engine_has(segment, SNUG_FOOTERS_ALWAYS))
    block_set_footer(segment, block, size);
}

static SNUG_HOT void engine_set_free(struct segment *segment, uint32_t block, uint32_t size,
                                     bool follows_used) {
  index_add(segment, block, size);
  block_set_free(segment, block, size, follows_used);
}

/* Two free blocks touch only where merging is deferred. */
static SNUG_HOT bool engine_free_follows_used(const struct segment *segment, uint32_t block) {
  return !engine_has(segment, SNUG_DEFER_COALESCING) || block_follows_used(segment, block);
}

/* Makes a used block of `need` bytes at `block`, and frees the rest of its `size` bytes.
 * Those bytes are in no index, and the next tag still says that they are free. */
static SNUG_HOT void engine_split(struct segment *segment, uint32_t block, uint32_t size,
                                  uint32_t need, bool follows_used) {
  heap_assert(need <= size && block + size < segment->top);
  if (size - need < MIN_BLOCK) {
    engine_set_used(segment, block, size, follows_used);
    block_set_follows_used(segment, block + size, true);
  } else {
    engine_set_free(segment, block + need, size - need, true);
    engine_set_used(segment, block, need, follows_used);
  }
}

/* Takes the free block before `block` out of the index, and returns it. */
static SNUG_HOT uint32_t engine_absorb_previous(struct segment *segment, uint32_t block) {
  uint32_t previous = block - *block_footer_before(segment, block);
  index_remove(segment, previous);
  heap_assert(!block_is_used(segment, previous) &&
              previous + block_size(segment, previous) == block);
  block_erase(segment, block);
  return previous;
}

/* The size of the free block after the used block that ends at `next`, or 0. */
static SNUG_HOT uint32_t engine_free_after(const struct segment *segment, uint32_t next) {
  return next == segment->top || block_is_used(segment, next) ? 0 : block_size(segment, next);
}

/* Frees a used block. Returns the free block that now holds it, or the top. */
static SNUG_HOT uint32_t engine_free(struct segment *segment, uint32_t block) {
  bool merge = !engine_has(segment, SNUG_DEFER_COALESCING);
  uint32_t next = block + block_size(segment, block);
  heap_assert(block_is_used(segment, block) && next <= segment->top);

  if (merge && !block_follows_used(segment, block))
    block = engine_absorb_previous(segment, block);
  if (next == segment->top) {
    while (!engine_free_follows_used(segment, block))
      block = engine_absorb_previous(segment, block);
    block_erase(segment, block);
    return segment->top = block;
  }
  if (merge && !block_is_used(segment, next)) {
    uint32_t after = block_size(segment, next);
    index_remove(segment, next);
    next += after;
  } else {
    block_set_follows_used(segment, next, false);
  }
  engine_set_free(segment, block, next - block, engine_free_follows_used(segment, block));
  return block;
}

/* The sweep that deferred coalescing makes when a search fails. */
static inline void engine_merge_all(struct segment *segment) {
  for (uint32_t block = segment->first, next; block != segment->top; block = next) {
    next = block + block_size(segment, block);
    if (block_is_used(segment, block) || block_is_used(segment, next))
      continue;
    index_remove(segment, block);
    for (; !block_is_used(segment, next); next += block_size(segment, next))
      index_remove(segment, next);
    engine_set_free(segment, block, next - block, true);
  }
}

/* Makes sure that the top has `size` bytes. */
static SNUG_HOT bool engine_reserve(struct segment *segment, uint32_t size) {
  uint32_t room = segment->end - segment->top;
  if (room >= size)
    return true;
  if (engine_has(segment, SNUG_GROW_BY_CHUNK) &&
      engine_extend(segment, size < engine_chunk ? engine_chunk : size))
    return true;
  return engine_extend(segment, size - room);
}

static SNUG_HOT uint32_t engine_find(struct segment *segment, uint32_t size) {
  uint32_t block = index_find(segment, size);
  if (block || !engine_has(segment, SNUG_DEFER_COALESCING) || segment->end - segment->top >= size)
    return block;
  engine_merge_all(segment);
  return index_find(segment, size);
}

/* Cuts a used block from the free `block` or, if that is 0, from the top.
 * Returns it, or 0 if the top cannot grow. */
static SNUG_HOT uint32_t engine_cut(struct segment *segment, uint32_t block, uint32_t size) {
  if (block) {
    uint32_t have = block_size(segment, block);
    index_remove(segment, block);
    heap_assert(!block_is_used(segment, block));
    engine_split(segment, block, have, size, engine_free_follows_used(segment, block));
  } else if (engine_reserve(segment, size)) {
    block = segment->top;
    segment->top = block + size;
    heap_assert(segment->top <= segment->end);
    engine_set_used(segment, block, size, true);
  }
  return block;
}

static SNUG_HOT uint32_t engine_alloc(struct segment *segment, uint32_t size) {
  return engine_cut(segment, engine_find(segment, size), size);
}

/* engine_free, as one shared copy for the paths that are not hot. */
static SNUG_APART uint32_t engine_discard(struct segment *segment, uint32_t block) {
  return engine_free(segment, block);
}

/* Frees the end of a used block, if that is enough for a block. */
static inline void engine_shrink(struct segment *segment, uint32_t block, uint32_t size) {
  uint32_t rest = block_size(segment, block) - size;
  if (rest < MIN_BLOCK)
    return;
  engine_set_used(segment, block, size, block_follows_used(segment, block));
  engine_set_used(segment, block + size, rest, true);
  engine_discard(segment, block + size);
}

/* Frees the first `gap` bytes of a used block, and returns what remains. */
static inline uint32_t engine_drop_front(struct segment *segment, uint32_t block, uint32_t gap) {
  if (gap) {
    engine_set_used(segment, block + gap, block_size(segment, block) - gap, true);
    engine_set_used(segment, block, gap, block_follows_used(segment, block));
    engine_discard(segment, block);
  }
  return block + gap;
}

/* How far above `block` the next address that is `phase` past a multiple of
 * `alignment` lies, given that a gap must be able to stand as a block. */
static inline uint32_t engine_gap(const struct segment *segment, uint32_t block, uint32_t alignment,
                                  uint32_t phase) {
  uint32_t gap = (phase - (uint32_t)(uintptr_t)segment_at(segment, block)) & (alignment - 1);
  while (gap && gap < MIN_BLOCK)
    gap += alignment;
  return gap;
}

/* A free block in which `size` bytes fit at such an address, or 0. `alignment`
 * is over the segment's own and at most 1 GiB. */
static inline uint32_t engine_find_aligned(struct segment *segment, uint32_t size,
                                           uint32_t alignment, uint32_t phase) {
  /* The best fit often has the right address: it held such a block before. */
  uint32_t block = engine_find(segment, size);
  if (block && block_size(segment, block) - size < engine_gap(segment, block, alignment, phase))
    block = engine_find(segment, size + alignment + MIN_BLOCK);
  return block;
}

static inline uint32_t engine_cut_aligned(struct segment *segment, uint32_t block, uint32_t size,
                                          uint32_t alignment, uint32_t phase) {
  uint32_t gap = engine_gap(segment, block ? block : segment->top, alignment, phase);
  block = engine_cut(segment, block, gap + size);
  return block ? engine_drop_front(segment, block, gap) : 0;
}

static inline uint32_t engine_alloc_aligned(struct segment *segment, uint32_t size,
                                            uint32_t alignment) {
  uint32_t block = engine_find_aligned(segment, size, alignment, 0);
  return engine_cut_aligned(segment, block, size, alignment, 0);
}

/* Grows a used block upwards to `size`, into a free neighbour or the top. */
static SNUG_HOT bool engine_grow(struct segment *segment, uint32_t block, uint32_t size) {
  uint32_t have = block_size(segment, block), next = block + have;
  if (next == segment->top) {
    if (!engine_reserve(segment, size - have))
      return false;
    segment->top = block + size;
    engine_set_used(segment, block, size, block_follows_used(segment, block));
    return true;
  }
  have += engine_free_after(segment, next);
  if (have < size)
    return false;
  index_remove(segment, next);
  engine_split(segment, block, have, size, block_follows_used(segment, block));
  return true;
}

/* The size of the free block before `block`, or 0. */
static SNUG_HOT uint32_t engine_free_before(const struct segment *segment, uint32_t block) {
  return block_follows_used(segment, block) ? 0 : *block_footer_before(segment, block);
}

/* Moves a used block and its contents down into the free block before it, if
 * `size` then fits with `hole` bytes left free below it. */
static SNUG_APART uint32_t engine_slide(struct segment *segment, uint32_t block, uint32_t size,
                                        uint32_t hole) {
  uint32_t have = block_size(segment, block), next = block + have;
  uint32_t before = engine_free_before(segment, block);
  uint32_t after = next == segment->top ? segment->end - next : engine_free_after(segment, next);
  if (before + have + after < size + hole)
    return 0;

  uint32_t start = engine_absorb_previous(segment, block);
  bool follows_used = block_follows_used(segment, start);
  memmove(segment_at(segment, start + hole), segment_at(segment, block), have - TAG_BYTES);
  engine_set_used(segment, start, before + have, follows_used);
  block = engine_drop_front(segment, start, hole);
  if (block_size(segment, block) < size)
    engine_grow(segment, block, size);
  else
    engine_shrink(segment, block, size);
  return block;
}

/* The hole that a slide to `size` leaves, or 0 if the copy is not worth its cost. */
static SNUG_HOT uint32_t engine_hole_for(const struct segment *segment, uint32_t block,
                                         uint32_t size) {
  uint32_t before = engine_free_before(segment, block), gain = size / engine_slide_gain;
  if (before <= gain)
    return 0;
  uint32_t hole = segment_round(segment, size / engine_slide_hole + MIN_BLOCK);
  return before < hole + MIN_BLOCK + gain ? 0 : hole;
}

/* Grows a used block for which a slide is worth its cost. Memory that the segment
 * has comes before memory that it must ask for. */
static SNUG_APART uint32_t engine_grow_or_slide(struct segment *segment, uint32_t block,
                                                uint32_t size, uint32_t hole) {
  bool must_extend =
      block + block_size(segment, block) == segment->top && segment->end - block < size;
  uint32_t moved = must_extend ? engine_slide(segment, block, size, hole) : 0;
  if (moved)
    return moved;
  return engine_grow(segment, block, size) ? block : engine_slide(segment, block, size, hole);
}

/* Resizes a used block without a search, and returns where it is now, or 0.
 * Only if `may_slide` can that be another place. */
static SNUG_HOT uint32_t engine_resize(struct segment *segment, uint32_t block, uint32_t size,
                                       bool may_slide) {
  if (size <= block_size(segment, block)) {
    engine_shrink(segment, block, size);
    return block;
  }
  uint32_t hole = may_slide ? engine_hole_for(segment, block, size) : 0;
  uint32_t moved = hole ? engine_grow_or_slide(segment, block, size, hole) : 0;
  if (moved)
    return moved;
  if (!hole && engine_grow(segment, block, size))
    return block;
  return may_slide && engine_free_before(segment, block) ? engine_slide(segment, block, size, 0)
                                                         : 0;
}

/* The largest request that fits without growth, given the index's largest block. */
static inline size_t engine_largest(const struct segment *segment, uint32_t indexed) {
  uint32_t room = (segment->end - segment->top) & ~segment->mask;
  uint32_t size = room > indexed ? room : indexed;
  return size < MIN_BLOCK ? 0 : engine_usable(segment, size);
}
