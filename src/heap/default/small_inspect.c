/* The small form's methods for the walk and the checker. */
#include "../list_check.h"
#include "default.h"

#if SNUG_SMALL
#include "small_bins.h"

static void small_describe(const struct segment *segment, uint32_t block, snug_block *description) {
  if (block != segment->top && !block_is_used(segment, block))
    list_describe(segment, block, SMALL_HEADS, SMALL_BINS, description);
}

static uint32_t small_choose(const struct segment *segment, uint32_t size) {
  (void)segment;
  return small_bin_of(size);
}

static const char *small_check(const struct segment *segment, struct audit *audit) {
  const char *broken = NULL;
  for (uint32_t bin = 0; !broken && bin < SMALL_BINS; bin++) {
    if (!list_next(segment, small_bin_head(bin)) != !(small_bins_of(segment)->filled >> bin & 1))
      return audit_fault(audit, SMALL_HEADS, "the bitmap marks the bins that have blocks");
    broken = list_check(segment, SMALL_HEADS, bin, small_choose, audit);
  }
  return broken;
}

const snug_strategy snug_default_strategy = {
    .policy = &snug_default_policy,
    .describe = small_describe,
    .check = small_check,
};
#endif
