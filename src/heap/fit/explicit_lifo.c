/* One list, last in first out: a freed block goes to the front, in constant
 * time, and a search takes the first that fits. */
#include "explicit.h"

static uint32_t lifo_find(struct segment *segment, uint32_t size) {
  return explicit_search(segment, STRATEGY_STATE, size);
}

static void lifo_add(struct segment *segment, uint32_t block, uint32_t size) {
  (void)size;
  list_insert(segment, STRATEGY_STATE, block);
}

static const char *lifo_check(const struct segment *segment, struct audit *audit) {
  return list_check(segment, STRATEGY_STATE, 0, NULL, audit);
}

const snug_strategy snug_explicit_lifo = {
    .policy = &snug_classic_policy,
    .state_bytes = sizeof(word),
    .find = lifo_find,
    .add = lifo_add,
    .remove = explicit_remove,
    .describe = explicit_describe,
    .check = lifo_check,
};
