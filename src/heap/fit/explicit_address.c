/* One list in address order. It makes the same choices as implicit first fit
 * without passing used blocks; the price is a search on every free. */
#include "explicit.h"

static uint32_t ordered_find(struct segment *segment, uint32_t size) {
  return explicit_search(segment, STRATEGY_STATE, size);
}

static void ordered_add(struct segment *segment, uint32_t block, uint32_t size) {
  (void)size;
  uint32_t at = STRATEGY_STATE;
  while (list_next(segment, at) && list_next(segment, at) < block)
    at = list_next(segment, at);
  list_insert(segment, at, block);
}

static const char *ordered_check(const struct segment *segment, struct audit *audit) {
  const char *broken = list_check(segment, STRATEGY_STATE, 0, NULL, audit);
  for (uint32_t at = STRATEGY_STATE, next; !broken && (next = list_next(segment, at)); at = next) {
    audit->where = at;
    broken = next < at ? "the free list is in address order" : NULL;
  }
  return broken;
}

const snug_strategy snug_explicit_address = {
    .policy = &snug_classic_policy,
    .state_bytes = sizeof(word),
    .find = ordered_find,
    .add = ordered_add,
    .remove = explicit_remove,
    .describe = explicit_describe,
    .check = ordered_check,
};
