/* Next fit: first fit that starts where the last search ended, at the rover,
 * and wraps around. The rover is always at a block, used or free, or the top. */
#include "implicit.h"

static uint32_t rover_get(const struct segment *segment) {
  return segment->first + *segment_word(segment, STRATEGY_STATE);
}

static void rover_set(struct segment *segment, uint32_t block) {
  *segment_word(segment, STRATEGY_STATE) = (word)(block - segment->first);
}

static uint32_t next_fit(struct segment *segment, uint32_t size) {
  uint32_t rover = rover_get(segment);
  uint32_t block = implicit_search(segment, rover, segment->top, size);
  /* The top is the last block before the wrap. */
  if (!block && segment->end - segment->top < size)
    block = implicit_search(segment, segment->first, rover, size);
  rover_set(segment, block ? block : segment->top);
  return block;
}

/* Without this, the next search would read someone's payload as a tag. */
static void rover_rescue(struct segment *segment, uint32_t block, uint32_t size) {
  if (rover_get(segment) - block < size)
    rover_set(segment, block);
}

static void rover_describe(const struct segment *segment, uint32_t block, snug_block *description) {
  description->rover = block == rover_get(segment);
}

static const char *rover_check(const struct segment *segment, struct audit *audit) {
  uint32_t block = segment->first;
  while (block != segment->top && block != rover_get(segment))
    block += block_size(segment, block);
  audit->where = STRATEGY_STATE;
  return block == rover_get(segment) ? NULL : "the rover is at the start of a block";
}

const snug_strategy snug_implicit_next = {
    .policy = &snug_classic_policy,
    .state_bytes = sizeof(word),
    .find = next_fit,
    .merged = rover_rescue,
    .describe = rover_describe,
    .check = rover_check,
};
