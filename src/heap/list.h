/* Doubly linked lists inside a segment.
 *
 * A node is two words: the offset of the next node, and the offset of the word
 * that points at this one. That word is the list's head or the first word of
 * the node before, so a node leaves its list without knowing which it is on.
 *
 * The includer may define LIST_KEY as an even secret to encode the links. */
#ifndef SNUG_LIST_H
#define SNUG_LIST_H

#include "block.h"

#ifndef LIST_KEY
#define LIST_KEY 0
#endif

static SNUG_TINY uint32_t list_read(const struct segment *segment, size_t at) {
  return *segment_word(segment, at) ^ LIST_KEY;
}

static SNUG_TINY void list_write(struct segment *segment, size_t at, uint32_t value) {
  *segment_word(segment, at) = (word)(value ^ LIST_KEY);
}

/* The node after `at`, which is a head or a node; 0 at the end. */
static SNUG_TINY uint32_t list_next(const struct segment *segment, uint32_t at) {
  return list_read(segment, at);
}

/* The head or node before `node`. */
static SNUG_TINY uint32_t list_back(const struct segment *segment, uint32_t node) {
  return list_read(segment, (size_t)node + TAG_BYTES);
}

/* Puts `node` after `at`, which is a head or a node. */
static SNUG_HOT void list_insert(struct segment *segment, uint32_t at, uint32_t node) {
  uint32_t next = list_next(segment, at);
  list_write(segment, node, next);
  list_write(segment, (size_t)next + TAG_BYTES, node);
  list_write(segment, (size_t)node + TAG_BYTES, at);
  list_write(segment, at, node);
}

static SNUG_HOT void list_remove(struct segment *segment, uint32_t node) {
  uint32_t next = list_next(segment, node), back = list_back(segment, node);
  heap_assert(list_next(segment, back) == node && (!next || list_back(segment, next) == node));
  list_write(segment, back, next);
  list_write(segment, (size_t)next + TAG_BYTES, back);
}

/* Whether the links of `node` stay in the segment and lead back to it. */
static SNUG_HOT bool list_is_sound(const struct segment *segment, uint32_t node) {
  uint32_t next = list_next(segment, node), back = list_back(segment, node);
  return next < segment->top && back < segment->top && !((next | back) % TAG_BYTES) &&
         list_next(segment, back) == node && (!next || list_back(segment, next) == node);
}

/* The largest size among the first `count` blocks of the list at `head`, or 0. */
static inline uint32_t list_largest(const struct segment *segment, uint32_t head, uint32_t count) {
  uint32_t largest = 0;
  for (uint32_t block = head; count && (block = list_next(segment, block)); count--)
    largest = block_size(segment, block) > largest ? block_size(segment, block) : largest;
  return largest;
}

/* For the walk: gives a listed block's neighbours. The heads are at `heads`, and there are `count`.
 */
static inline void list_describe(const struct segment *segment, uint32_t node, uint32_t heads,
                                 uint32_t count, snug_block *description) {
  uint32_t next = list_next(segment, node), back = list_back(segment, node);
  description->links[0] = next ? segment_at(segment, next) : NULL;
  description->links[1] = (back - heads) / TAG_BYTES < count ? NULL : segment_at(segment, back);
}

#endif
