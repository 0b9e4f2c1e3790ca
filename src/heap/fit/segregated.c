/* Segregated fits: a LIFO list for each power of two. First fit in the
 * request's own list, then in each larger one, comes close to a best fit. */
#include "explicit.h"

/* List 0 holds the sizes below twice MIN_BLOCK, list 1 those below four times, and so on. */
static uint32_t segregated_list(const struct segment *segment, uint32_t size) {
  (void)segment;
  return highest_bit(size / MIN_BLOCK);
}

static uint32_t segregated_head(uint32_t list) {
  return STRATEGY_STATE + list * (uint32_t)sizeof(word);
}

uint32_t snug_segregated_find(struct segment *segment, uint32_t size) {
  uint32_t block = 0;
  for (uint32_t list = segregated_list(segment, size); !block && list < SEGREGATED_LISTS; list++)
    block = explicit_search(segment, segregated_head(list), size);
  return block;
}

void snug_segregated_add(struct segment *segment, uint32_t block, uint32_t size) {
  list_insert(segment, segregated_head(segregated_list(segment, size)), block);
}

const char *snug_segregated_check(const struct segment *segment, struct audit *audit) {
  const char *broken = NULL;
  for (uint32_t list = 0; !broken && list < SEGREGATED_LISTS; list++)
    broken = list_check(segment, STRATEGY_STATE, list, segregated_list, audit);
  return broken;
}

const snug_strategy snug_segregated = {
    .policy = &snug_classic_policy,
    .state_bytes = SEGREGATED_LISTS * sizeof(word),
    .find = snug_segregated_find,
    .add = snug_segregated_add,
    .remove = explicit_remove,
    .describe = explicit_describe,
    .check = snug_segregated_check,
};
