/* A thread's cache of medium blocks: tagged ones, from the largest slot to 32 KiB.
 *
 * It keeps the blocks of its own arena, on a list for each eighth of a power of two.
 * Those of another arena go home in batches, to that arena's inbox.
 *
 * Blocks stay marked as used, and hold only their key: the lists are kept apart.
 * Other threads read a cache by the rules of cache.h. */
#ifndef SNUG_MEDIUM_H
#define SNUG_MEDIUM_H

#include "inbox.h"
#include "slab.h"

#pragma GCC visibility push(hidden)

enum {
  MAX_MEDIUM = 32 * 1024 + ALIGNMENT,
  MEDIUM_BITS = 3,
  /* The last stays empty, so that each size has a next list. */
  MEDIUM_LISTS = (5 << MEDIUM_BITS) + 2,
  MEDIUM_NODES = 512 /* more: fewer trips to an arena, for 16 bytes each */
};

struct medium_node {
  _Atomic(void *) block; /* NULL in a spare node */
  uint32_t size, next;
};

/* A list is the index of its first node. Node 0 ends every list, and has size 0. */
struct medium {
  struct arena *arena;
  _Atomic size_t weight; /* of all its blocks: see cached_weight */
  size_t room;           /* the most that may be, as far as the budget has been told */
  size_t leaving_weight; /* the part of `weight` on `leaving` */
  size_t refusals;       /* of blocks, for want of room */
  struct {               /* see lone_adapt */
    size_t limit, refusals, reversals;
    uint64_t since;
  } lone;
  _Atomic uint32_t made; /* the last node that has been in use */
  uint32_t spare, leaving, lists[MEDIUM_LISTS];
  struct medium_node nodes[MEDIUM_NODES];
};

static SNUG_HOT uint32_t *medium_list(struct medium *medium, uint32_t size) {
  size_t exponent = highest_bit(size / MAX_SLOT);
  return &medium->lists[(exponent << MEDIUM_BITS) + (size / (MAX_SLOT >> MEDIUM_BITS) >> exponent) -
                        (1 << MEDIUM_BITS)];
}

/* Moves the first node of a list that has one to the front of another. */
static SNUG_HOT struct medium_node *medium_move(struct medium *medium, uint32_t *from,
                                                uint32_t *to) {
  uint32_t index = *from;
  struct medium_node *node = &medium->nodes[index];
  *from = node->next;
  node->next = *to;
  *to = index;
  return node;
}

/* There is a spare node. */
static SNUG_HOT void medium_enlist(struct medium *medium, uint32_t *list, void *block,
                                   uint32_t size) {
  struct medium_node *node = medium_move(medium, &medium->spare, list);
  relaxed_store(&node->block, block);
  node->size = size;
  relaxed_store(&medium->weight, relaxed_load(&medium->weight) + cached_weight(size, 1));
}

static SNUG_HOT void *medium_unlist(struct medium *medium, uint32_t *list) {
  struct medium_node *node = medium_move(medium, list, &medium->spare);
  void *block = relaxed_load(&node->block);
  relaxed_store(&node->block, NULL);
  relaxed_store(&medium->weight, relaxed_load(&medium->weight) - cached_weight(node->size, 1));
  return block;
}

/* The newest block of the size's own list, if it fits; any of the next does. NULL if there
 * is none, or its address has a bit of `mask`: a program that asks for alignment frees such blocks.
 */
static SNUG_HOT void *medium_pop(struct medium *medium, uint32_t size, uintptr_t mask) {
  if (unlikely(!medium))
    return NULL;
  uint32_t *list = medium_list(medium, size);
  list += medium->nodes[*list].size < size;
  if (unlikely(!*list) || (mask && (uintptr_t)relaxed_load(&medium->nodes[*list].block) & mask))
    return NULL;
  void *block = medium_unlist(medium, list);
  *block_key_at(block) = 0;
  return block;
}

struct cache;

/* For a request that found no block. Says if the cache may have more now. */
bool medium_refill(struct cache *cache, uint32_t size);
void medium_free_slowly(void *block, uint32_t size);

static SNUG_HOT void medium_free(struct medium *medium, void *block, uint32_t size) {
  *block_key_at(block) = block_key(block);
  if (medium && medium->spare && area_of(block)->arena == medium->arena &&
      relaxed_load(&medium->weight) + cached_weight(size, 1) <= medium->room)
    medium_enlist(medium, medium_list(medium, size), block, size);
  else
    medium_free_slowly(block, size);
}

/* Frees this thread's cache of medium blocks, and closes its arena's inbox. */
void medium_empty(void);

size_t medium_bytes(const struct medium *medium);
bool medium_holds(const struct medium *medium, const void *block);

#pragma GCC visibility pop

#endif
