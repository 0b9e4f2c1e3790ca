/* A thread's cache of medium blocks: tagged ones, from the largest slot to 32 KiB.
 *
 * It keeps the blocks of its own arena, on a list for each eighth of a power of two.
 * Those of another arena go home in batches, to an inbox from which that arena's
 * threads refill. Most of such a block is still in the cache of the core that made
 * it, and a thread that only allocates would otherwise never have one to reuse.
 *
 * Blocks stay marked as used, and hold only their key: the lists are kept apart. The
 * rules for other threads are those of cache.h. An inbox is under its arena's lock. */
#ifndef SNUG_MEDIUM_H
#define SNUG_MEDIUM_H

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
  uint32_t size;
  uint16_t next;
};

/* A list is the index of its first node. Node 0 ends every list, and has size 0. */
struct medium {
  _Atomic size_t bytes;
  size_t room;           /* the most that `bytes` has been, as the budget knows it */
  size_t leaving_bytes;  /* the part of `bytes` on `leaving` */
  size_t refusals;       /* of blocks, for want of room */
  _Atomic uint16_t made; /* the last node that has been used */
  uint16_t spare, leaving, lists[MEDIUM_LISTS];
  struct medium_node nodes[MEDIUM_NODES];
};

static SNUG_HOT size_t medium_list(uint32_t size) {
  uint32_t exponent = highest_bit(size / MAX_SLOT);
  return (exponent << MEDIUM_BITS) +
         (size / (MAX_SLOT >> MEDIUM_BITS) >> exponent) % (1 << MEDIUM_BITS);
}

/* Takes the first block off a list that has one. */
static SNUG_HOT void *medium_unlist(struct medium *medium, uint16_t *list) {
  uint16_t index = *list;
  struct medium_node *node = &medium->nodes[index];
  void *block = relaxed_load(&node->block);
  *list = node->next;
  relaxed_store(&node->block, NULL);
  node->next = medium->spare;
  medium->spare = index;
  relaxed_store(&medium->bytes, relaxed_load(&medium->bytes) - node->size);
  return block;
}

/* The newest block of the size's own list, if it fits; any of the next does. Or NULL. */
static SNUG_HOT void *medium_pop(struct medium *medium, uint32_t size) {
  if (unlikely(!medium))
    return NULL;
  uint16_t *list = &medium->lists[medium_list(size)];
  list += medium->nodes[*list].size < size;
  if (unlikely(!*list))
    return NULL;
  void *block = medium_unlist(medium, list);
  *block_key_at(block) = 0;
  return block;
}

/* The same after a look in this thread's inbox. */
void *medium_refill(uint32_t size);
void medium_free(void *block, uint32_t size);

/* Frees this thread's cache of medium blocks, and closes its inbox. */
void medium_empty(void);
/* Frees all that waits in any inbox. */
void inboxes_close(void);

bool medium_holds(const struct medium *medium, const void *block);
bool inbox_holds(const void *block);
size_t inboxes_bytes(void);

#pragma GCC visibility pop

#endif
