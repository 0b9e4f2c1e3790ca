/* Segments, blocks and their boundary tags. No other file knows a tag's bits.
 *
 * A segment is up to 4 GiB of adjacent memory that begins with its control
 * block. Everything in it is named by an offset from there, so that a link is
 * one word on any machine: 4 bytes, or 2 with 16-bit tags. Offset 0 means "none".
 *
 *   0         first                                  top            end
 *   | control | block | block | block | ... | block | unused        |
 *
 * A block is named by the offset of its payload, which is aligned; its tag is
 * the word before that. Its size runs from its tag to the next block's, and
 * is a multiple of the alignment, which leaves the tag's low bits for flags.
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

#if SNUG_TAG_BITS == 16
typedef uint16_t SNUG_OVERLAY word;
static const uint32_t max_segment = 0x10000;
#else
typedef uint32_t SNUG_OVERLAY word;
/* This leaves room for arithmetic on offsets past the end not to wrap. */
static const uint32_t max_segment = 0xffff0000;
#endif

enum {
  TAG_BYTES = sizeof(word),
  LINK_BYTES = 2 * TAG_BYTES, /* what an index may write at a free block's payload */
  MIN_BLOCK = 4 * TAG_BYTES,  /* a tag, the links and a footer */
  MIN_ALIGNMENT = SNUG_SMALL ? 4 : 8,

  TAG_USED = 1,
  TAG_PREVIOUS_USED = 2,
  TAG_FLAGS = MIN_ALIGNMENT - 1
};

struct SNUG_OVERLAY segment {
  word first;
  word sink; /* a list writes here when a node has no neighbour, which saves it a test */
  uint32_t top;
  uint32_t end;  /* how many bytes the segment has */
  uint32_t mask; /* the alignment, less one */
};

static SNUG_TINY void *segment_at(const struct segment *segment, size_t offset) {
  return (char *)segment + offset;
}

static SNUG_TINY word *segment_word(const struct segment *segment, size_t offset) {
  return (word *)segment_at(segment, offset);
}

static SNUG_TINY size_t segment_offset(const struct segment *segment, const void *pointer) {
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
  return segment_round(segment,
                       (bytes < MIN_BLOCK - TAG_BYTES ? MIN_BLOCK - TAG_BYTES : bytes) + TAG_BYTES);
}

static SNUG_TINY word *block_tag(const struct segment *segment, size_t block) {
  return segment_word(segment, block) - 1;
}

/* The footer of the block before `block`. */
static SNUG_TINY word *block_footer_before(const struct segment *segment, uint32_t block) {
  return segment_word(segment, block) - 2;
}

static SNUG_TINY uint32_t block_size(const struct segment *segment, uint32_t block) {
  return *block_tag(segment, block) & ~(uint32_t)TAG_FLAGS;
}

static SNUG_TINY bool block_is_used(const struct segment *segment, uint32_t block) {
  return *block_tag(segment, block) & TAG_USED;
}

static SNUG_TINY bool block_follows_used(const struct segment *segment, uint32_t block) {
  return *block_tag(segment, block) & TAG_PREVIOUS_USED;
}

static SNUG_HOT void block_set_used(struct segment *segment, uint32_t block, uint32_t size,
                                    bool follows_used) {
  heap_assert(size >= MIN_BLOCK && !(size & segment->mask));
  *block_tag(segment, block) = (word)(size | TAG_USED | (follows_used ? TAG_PREVIOUS_USED : 0));
}

static SNUG_TINY void block_set_footer(struct segment *segment, uint32_t block, uint32_t size) {
  segment_word(segment, (size_t)block + size)[-2] = (word)size;
}

static SNUG_HOT void block_set_free(struct segment *segment, uint32_t block, uint32_t size,
                                    bool follows_used) {
  heap_assert(size >= MIN_BLOCK && !(size & segment->mask));
  *block_tag(segment, block) = (word)(size | (follows_used ? TAG_PREVIOUS_USED : 0));
  block_set_footer(segment, block, size);
}

static SNUG_HOT void block_set_follows_used(struct segment *segment, uint32_t block, bool used) {
  word *tag = block_tag(segment, block);
  word value = (word)(used ? *tag | TAG_PREVIOUS_USED : *tag & ~(uint32_t)TAG_PREVIOUS_USED);
#ifdef SNUG_SHARED_TAGS
  __atomic_store_n(tag, value, __ATOMIC_RELAXED);
#else
  *tag = value;
#endif
}

/* A tag that ends up inside a larger block must not pass for a used one's, or
 * a second free of that block would go unnoticed. */
static SNUG_TINY void block_erase(struct segment *segment, size_t block) {
  *block_tag(segment, block) = 0;
}

/* Whether the tag's size is one that a block here can have. */
static SNUG_HOT bool block_size_is_sound(const struct segment *segment, uint32_t block) {
  uint32_t size = block_size(segment, block);
  return size >= MIN_BLOCK && size <= segment->top - block && !(size & segment->mask);
}

/* Whether `block`, whose size is sound, is free by its own tag, its footer and the next tag. */
static inline bool block_is_free_and_sound(const struct segment *segment, uint32_t block) {
  uint32_t size = block_size(segment, block), next = block + size;
  return !block_is_used(segment, block) && next != segment->top &&
         *block_footer_before(segment, next) == size && !block_follows_used(segment, next);
}

/* Whether the used `block` and its neighbours' tags agree, so that merging them
 * stays inside the segment. */
static SNUG_HOT bool block_is_sound(const struct segment *segment, uint32_t block) {
  uint32_t size = block_size(segment, block), room = segment->top - block;
  if (unlikely(size < MIN_BLOCK) || unlikely(size > room))
    return false;
  if (size != room) {
    uint32_t next = block + size;
    if (unlikely(!block_follows_used(segment, next)) ||
        unlikely(block_size(segment, next) > room - size))
      return false;
  }
  if (block_follows_used(segment, block))
    return true;
  uint32_t before = *block_footer_before(segment, block);
  return !unlikely(before >= block || (before & TAG_FLAGS) ||
                   (*block_tag(segment, block - before) & ~(uint32_t)TAG_PREVIOUS_USED) != before);
}

/* Whether `offset`, which is no slot, passes for a used block. */
static SNUG_HOT bool block_is_live(const struct segment *segment, size_t offset) {
  return !unlikely(!segment_holds(segment, offset)) &&
         !unlikely(!block_is_used(segment, (uint32_t)offset)) &&
         block_is_sound(segment, (uint32_t)offset);
}

/* A shorter test, which leaves out the sizes of the neighbours. It still catches every second
 * free, and an overflow into the next tag that clears its flag. */
static SNUG_HOT bool block_seems_live(const struct segment *segment, size_t offset) {
  uint32_t block = (uint32_t)offset;
  if (!segment_holds(segment, offset) || !block_is_used(segment, block))
    return false;
  uint32_t next = block + block_size(segment, block);
  return next == segment->top || (next < segment->top && block_follows_used(segment, next));
}

/* What is wrong with an `offset` that does not. */
static SNUG_HOT int block_diagnose(const struct segment *segment, size_t offset) {
  if (offset < segment->first || offset >= segment->end || (offset & segment->mask))
    return SNUG_INVALID_POINTER;
  return offset < segment->top && block_is_used(segment, (uint32_t)offset) ? SNUG_CORRUPT_HEAP
                                                                           : SNUG_DOUBLE_FREE;
}

/* The misuse that it is to take `offset` for a used block, or 0. */
static SNUG_HOT int block_misuse(const struct segment *segment, size_t offset) {
  return block_is_live(segment, offset) ? 0 : block_diagnose(segment, offset);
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
