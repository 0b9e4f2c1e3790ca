/* What a strategy other than the default is made of.
 *
 * A strategy is an index of the free blocks, under a policy that splits, merges
 * and resizes them. All but buddy share one policy: the engine, in classic.c.
 * Blocks are offsets (see block.h), and 0 is none. */
#ifndef SNUG_FIT_STRATEGY_H
#define SNUG_FIT_STRATEGY_H

#include "../control.h"

/* The caller has checked every argument, and keeps the statistics. */
struct policy {
  uint32_t least_alignment;
  bool free_blocks_touch;
  /* `alignment` is 0 for the heap's own. */
  uint32_t (*alloc)(struct segment *segment, size_t bytes, uint32_t alignment);
  void (*release)(struct segment *segment, uint32_t block);
  uint32_t (*resize)(struct segment *segment, uint32_t block, size_t bytes, bool may_slide);
  /* The largest block that `size` free bytes at `block` can yield. */
  uint32_t (*yield)(const struct segment *segment, uint32_t block, uint32_t size);
  /* How many free bytes yield a block of `size` wherever they lie; NULL if `size` do. */
  size_t (*span)(size_t size);
};

/* The free blocks that the checker saw among the tags and has yet to see in the index. */
struct audit {
  uint32_t blocks;
  uint32_t sum;   /* of their offsets */
  uint32_t where; /* the block or head that a broken invariant is about */
};

/* An index never writes a tag. It may keep two links at a free block's payload.
 * Only `policy` and `find` are required. */
struct snug_strategy {
  const struct policy *policy;
  uint32_t state_bytes; /* at STRATEGY_STATE; all zeros in an empty heap */

  /* A free block of `size` or more, still in the index; or 0 to use the top. */
  uint32_t (*find)(struct segment *segment, uint32_t size);
  void (*add)(struct segment *segment, uint32_t block, uint32_t size);
  void (*remove)(struct segment *segment, uint32_t block);
  /* Says that no block starts inside these bytes any more, but at the first. */
  void (*merged)(struct segment *segment, uint32_t block, uint32_t size);

  /* For the walk: fills in the links and the rover of any block, or of the top. */
  void (*describe)(const struct segment *segment, uint32_t block, snug_block *description);
  /* For the checker, once the tags are known to be sound: passes every indexed
   * block to audit_count, and returns the invariant that is broken, or NULL. */
  const char *(*check)(const struct segment *segment, struct audit *audit);
};

enum { STRATEGY_STATE = sizeof(snug_heap) }; /* an offset */

static inline const snug_strategy *strategy_of(const struct segment *segment) {
  return heap_of(segment)->config->strategy;
}

static inline bool strategy_has(const struct segment *segment, enum snug_setting setting) {
  return heap_of(segment)->config->settings & setting;
}

static inline void audit_count(struct audit *audit, uint32_t block) {
  audit->blocks--;
  audit->sum -= block;
}

/* classic.c: the engine as a policy, and those of its steps that any policy needs. */
extern const struct policy snug_classic_policy;
uint32_t snug_classic_size_for(const struct segment *segment, size_t bytes);
void snug_classic_set_used(struct segment *segment, uint32_t block, uint32_t size,
                           bool follows_used);
bool snug_classic_reserve(struct segment *segment, uint32_t size);

/* The payload's bytes in a block of `size`. */
static inline uint32_t strategy_usable(const struct segment *segment, uint32_t size) {
  return size - TAG_BYTES - (strategy_has(segment, SNUG_FOOTERS_ALWAYS) ? TAG_BYTES : 0);
}

#endif
