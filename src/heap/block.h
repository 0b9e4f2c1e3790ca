/* Segments, blocks and their boundary tags. No other file knows a tag's bits.
 *
 * A segment is up to 4 GiB of adjacent memory that begins with its control
 * block. Everything in it is named by a 32-bit offset from there, so that a
 * link is 4 bytes on any machine. Offset 0 means "none".
 *
 *   0         first                                  top            end
 *   | control | block | block | block | ... | block | unused        |
 *
 * A block is named by the offset of its payload, which is aligned; its tag is
 * the 4 bytes before that. Its size runs from its tag to the next block's, and
 * is a multiple of the alignment, which leaves the tag three bits for flags.
 *
 *   used  | tag | payload ...                         |
 *   free  | tag | two links | ...              | size |
 *               ^ block                                     ^ block + size
 *
 * Only a free block needs a footer: the next block's "previous used" flag says
 * whether there is one to read. The first block has that flag set, and stands
 * in for the textbook's prologue; `top`, the offset that one more block would
 * have, stands in for its epilogue. The block below `top` is never free: it
 * would have joined the unused memory. */
#ifndef SNUG_BLOCK_H
#define SNUG_BLOCK_H

#include "compiler.h"

#include <snug/heap.h>

enum {
  TAG_BYTES = 4,
  LINK_BYTES = 8, /* what an index may write at a free block's payload */
  MIN_BLOCK = 16, /* a tag, the links and a footer */

  TAG_USED = 1,
  TAG_PREVIOUS_USED = 2,
  TAG_FLAGS = 7
};

struct SNUG_OVERLAY segment {
  uint32_t first;
  uint32_t sink; /* takes what a list writes to the neighbour at offset 0 */
  uint32_t top;
  uint32_t end;  /* how many bytes the segment has */
  uint32_t mask; /* the alignment, less one */
};

typedef uint32_t SNUG_OVERLAY word;

static SNUG_HOT void *segment_at(const struct segment *segment, size_t offset) {
  return (char *)segment + offset;
}

static SNUG_HOT word *segment_word(const struct segment *segment, size_t offset) {
  return (word *)segment_at(segment, offset);
}

static SNUG_HOT size_t segment_offset(const struct segment *segment, const void *pointer) {
  return (uintptr_t)pointer - (uintptr_t)segment;
}

static SNUG_HOT uint32_t segment_round(const struct segment *segment, uint32_t bytes) {
  return ((bytes - 1) | segment->mask) + 1;
}

/* Whether `offset` is aligned and among the blocks. */
static SNUG_HOT bool segment_holds(const struct segment *segment, size_t offset) {
  return offset < segment->top && (uint32_t)offset >= segment->first && !(offset & segment->mask);
}

/* The size of the block that a payload of `bytes` needs. */
static SNUG_HOT uint32_t block_size_for(const struct segment *segment, uint32_t bytes) {
  uint32_t size = segment_round(segment, bytes + TAG_BYTES);
  return size < MIN_BLOCK ? MIN_BLOCK : size;
}

static SNUG_HOT word *block_tag(const struct segment *segment, size_t block) {
  return segment_word(segment, block) - 1;
}

/* The footer of the block before `block`. */
static SNUG_HOT word *block_footer_before(const struct segment *segment, uint32_t block) {
  return segment_word(segment, block) - 2;
}

static SNUG_HOT uint32_t block_size(const struct segment *segment, uint32_t block) {
  return *block_tag(segment, block) & ~(uint32_t)TAG_FLAGS;
}

static SNUG_HOT bool block_is_used(const struct segment *segment, uint32_t block) {
  return *block_tag(segment, block) & TAG_USED;
}

static SNUG_HOT bool block_follows_used(const struct segment *segment, uint32_t block) {
  return *block_tag(segment, block) & TAG_PREVIOUS_USED;
}

static SNUG_HOT void block_set_used(struct segment *segment, uint32_t block, uint32_t size,
                                    bool follows_used) {
  *block_tag(segment, block) = size | TAG_USED | (follows_used ? TAG_PREVIOUS_USED : 0);
}

static SNUG_HOT void block_set_footer(struct segment *segment, uint32_t block, uint32_t size) {
  segment_word(segment, (size_t)block + size)[-2] = size;
}

static SNUG_HOT void block_set_free(struct segment *segment, uint32_t block, uint32_t size,
                                    bool follows_used) {
  *block_tag(segment, block) = size | (follows_used ? TAG_PREVIOUS_USED : 0);
  block_set_footer(segment, block, size);
}

static SNUG_HOT void block_set_follows_used(struct segment *segment, uint32_t block, bool used) {
  word *tag = block_tag(segment, block);
  uint32_t value = used ? *tag | TAG_PREVIOUS_USED : *tag & ~(uint32_t)TAG_PREVIOUS_USED;
#ifdef SNUG_SHARED_TAGS
  __atomic_store_n(tag, value, __ATOMIC_RELAXED);
#else
  *tag = value;
#endif
}

/* A tag that ends up inside a larger block must not pass for a used one's, or
 * a second free of that block would go unnoticed. */
static SNUG_HOT void block_erase(struct segment *segment, size_t block) {
  *block_tag(segment, block) = 0;
}

/* Whether the tag's size is one that a block here can have. */
static SNUG_HOT bool block_size_is_sound(const struct segment *segment, uint32_t block) {
  uint32_t size = block_size(segment, block);
  return size >= MIN_BLOCK && size <= segment->top - block && !(size & segment->mask);
}

/* Whether the used `block` and its neighbours' tags agree, so that merging them
 * stays inside the segment. */
static SNUG_HOT bool block_is_sound(const struct segment *segment, uint32_t block) {
  uint64_t size = block_size(segment, block), next = block + size, top = segment->top;
  if (unlikely(size < MIN_BLOCK) || unlikely(next > top))
    return false;
  if (next != top) {
    uint32_t tag = *block_tag(segment, (size_t)next);
    if (unlikely(!(tag & TAG_PREVIOUS_USED)) || unlikely(next + (tag & ~(uint32_t)TAG_FLAGS) > top))
      return false;
  }
  if (block_follows_used(segment, block))
    return true;
  uint32_t before = *block_footer_before(segment, block);
  return !unlikely(before >= block || (before & TAG_FLAGS) ||
                   (*block_tag(segment, block - before) & ~(uint32_t)TAG_PREVIOUS_USED) != before);
}

/* What is wrong with taking `offset`, which is no slot, for a used block; or 0. */
static SNUG_HOT int block_misuse(const struct segment *segment, size_t offset) {
  if (unlikely(!segment_holds(segment, offset))) {
    bool was_block = offset >= segment->top && offset < segment->end && !(offset & segment->mask);
    return was_block ? SNUG_DOUBLE_FREE : SNUG_INVALID_POINTER;
  }
  if (unlikely(!block_is_used(segment, (uint32_t)offset)))
    return SNUG_DOUBLE_FREE;
  return block_is_sound(segment, (uint32_t)offset) ? 0 : SNUG_CORRUPT_HEAP;
}

#ifdef SNUG_SHARED_TAGS
/* Whoever holds a used block may read its tag while a neighbour changes a flag in it. */
static SNUG_HOT uint32_t block_size_unlocked(const struct segment *segment, uint32_t block) {
  return __atomic_load_n(block_tag(segment, block), __ATOMIC_RELAXED) & ~(uint32_t)TAG_FLAGS;
}

static SNUG_HOT bool block_is_used_unlocked(const struct segment *segment, uint32_t block) {
  return __atomic_load_n(block_tag(segment, block), __ATOMIC_RELAXED) & TAG_USED;
}
#endif

#endif
