/* What a strategy is made of: an index of the free blocks, under a policy that
 * splits, merges and resizes them. Blocks are offsets (see block.h), and 0 is none. */
#ifndef SNUG_STRATEGY_H
#define SNUG_STRATEGY_H

#include "control.h"

/* The operations on one segment. The caller has checked every argument, and holds
 * the lock. The policy keeps the segment's counts. */
struct policy {
  uint32_t least_alignment;
  unsigned settings; /* those that it accepts */
  bool free_blocks_touch;

  /* The bytes at STRATEGY_STATE. `fixed_size` is 0 for a segment that grows. */
  uint32_t (*state_bytes)(const snug_heap_config *config, uint32_t fixed_size);
  /* Sets up that state for an empty segment; NULL if all zeros will do. */
  void (*start)(struct segment *segment);

  /* `alignment` is 0 for the heap's own. */
  uint32_t (*alloc)(struct segment *segment, size_t bytes, uint32_t alignment);
  void (*release)(struct segment *segment, uint32_t block);
  /* Resizes without a search, and returns where the block is now, or 0. */
  uint32_t (*resize)(struct segment *segment, uint32_t block, size_t bytes, bool may_slide);
  /* Gives a live block's usable size, or returns the misuse that `offset` is. */
  int (*usable)(const struct segment *segment, size_t offset, size_t *usable);
  /* The largest request that would succeed without the source. */
  size_t (*largest)(const struct segment *segment);
  /* How many free bytes yield a block of `size` wherever they lie; NULL if `size` do. */
  size_t (*span)(size_t size);
};

/* What the checker found among the tags, for a strategy's own structures to agree with. */
struct audit {
  uint32_t blocks; /* the free blocks that have yet to be seen in the index */
  uint32_t sum;    /* of their offsets */
  uint32_t used;   /* the bytes of the used blocks, less what the strategy keeps in them */
  uint32_t where;  /* the block or head that a broken invariant is about */
};

/* An index never writes a tag. It may keep two links at a free block's payload. A
 * classic strategy needs only `policy` and `find`. The default strategy's policy has
 * its index compiled in, so it fills in none of the next five fields. */
struct snug_strategy {
  const struct policy *policy;
  uint32_t state_bytes; /* at STRATEGY_STATE; all zeros in an empty heap */

  /* A free block of `size` or more, still in the index; or 0 to use the top. */
  uint32_t (*find)(struct segment *segment, uint32_t size);
  void (*add)(struct segment *segment, uint32_t block, uint32_t size);
  void (*remove)(struct segment *segment, uint32_t block);
  /* Says that no block starts inside these bytes any more, but at the first. */
  void (*merged)(struct segment *segment, uint32_t block, uint32_t size);

  /* For the walk: fills in the links and the rover of any block, or of the top. It
   * changes the kind of a block that is the strategy's own. */
  void (*describe)(const struct segment *segment, uint32_t block, snug_block *description);
  /* For the walk: visits the inside of a block that was described as a slab. */
  bool (*visit_slab)(const struct segment *segment, const snug_block *slab,
                     snug_block_visitor *visit, void *context);
  /* For the checker, once the tags are known to be sound: passes every indexed
   * block to audit_count, and returns the invariant that is broken, or NULL. */
  const char *(*check)(const struct segment *segment, struct audit *audit);
};

static SNUG_TINY bool strategy_has(const struct segment *segment, enum snug_setting setting) {
  return heap_of(segment)->settings & (unsigned)setting;
}

/* The payload's bytes in a block of `size`. */
static inline uint32_t strategy_usable(const struct segment *segment, uint32_t size) {
  return size - TAG_BYTES - (strategy_has(segment, SNUG_FOOTERS_ALWAYS) ? TAG_BYTES : 0);
}

/* Counts a new block with a tag, and returns it. 0 is none. */
static SNUG_HOT uint32_t tagged_count_new(struct segment *segment, uint32_t block) {
  if (block)
    heap_count_alloc(heap_of(segment), block_size(segment, block));
  return block;
}

/* The same for a block that had `before` bytes. */
static SNUG_HOT uint32_t tagged_count_resized(struct segment *segment, uint32_t block,
                                              uint32_t before) {
  if (block)
    heap_count_resize(heap_of(segment), before, block_size(segment, block));
  return block;
}

/* The `usable` of a policy under which every block has a tag. */
static inline int tagged_usable(const struct segment *segment, size_t offset, size_t *usable) {
  int misuse = block_misuse(segment, offset);
  if (!misuse)
    *usable = strategy_usable(segment, block_size(segment, (uint32_t)offset));
  return misuse;
}

static inline void audit_count(struct audit *audit, uint32_t block) {
  audit->blocks--;
  audit->sum -= block;
}

/* Returns `invariant`, having noted the offset at which it broke. */
static inline const char *audit_fault(struct audit *audit, uint32_t where, const char *invariant) {
  audit->where = where;
  return invariant;
}

#endif
