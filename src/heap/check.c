/* The checker of the tags and the counts; each strategy checks its own structures. No
 * check trusts an offset that it has not verified, so all end, and stay in the heap,
 * whatever was overwritten. */
#include "dispatch.h"

static const char *check_tags(const struct segment *segment, uint32_t block, bool follows_used) {
  if (!block_size_is_sound(segment, block))
    return "a block's size is aligned, large enough, and within the heap";
  if (block_follows_used(segment, block) != follows_used)
    return "a tag says whether the block before it is used";
  uint32_t size = block_size(segment, block);
  bool used = block_is_used(segment, block);
  if ((!used || strategy_has(segment, SNUG_FOOTERS_ALWAYS)) &&
      *block_footer_before(segment, block + size) != size)
    return "a footer repeats its block's size";
  if (!used && !follows_used && !strategy_has(segment, SNUG_DEFER_COALESCING) &&
      !strategy_for(heap_of(segment)->config)->policy->free_blocks_touch)
    return "no two free blocks touch";
  if (!used && block + size == segment->top)
    return "the last block is used";
  return NULL;
}

static const char *check_blocks(const struct segment *segment, struct audit *audit) {
  bool follows_used = true;
  for (uint32_t block = segment->first; block != segment->top;) {
    const char *broken = check_tags(segment, block, follows_used);
    if (broken)
      return audit_fault(audit, block, broken);
    follows_used = block_is_used(segment, block);
    if (follows_used) {
      audit->used += block_size(segment, block);
    } else {
      audit->blocks++;
      audit->sum += block;
    }
    block += block_size(segment, block);
  }
  return NULL;
}

static const char *check_index(const struct segment *segment, struct audit *audit) {
  const snug_strategy *strategy = strategy_for(heap_of(segment)->config);
  const char *broken = strategy->check ? strategy->check(segment, audit) : NULL;
  bool is_implicit = strategy->find && !strategy->add;
  if (!broken && strategy->check && !is_implicit && (audit->blocks || audit->sum))
    return audit_fault(audit, STRATEGY_STATE, "every free block is in the index");
  return broken;
}

static const char *check_segment(const struct segment *segment, struct audit *audit) {
  if (segment->first > segment->top || segment->top > segment->end ||
      (segment->first | segment->top) & segment->mask)
    return audit_fault(audit, 0, "the blocks lie between the control block and the end");
  const char *broken = check_blocks(segment, audit);
  if (!broken)
    broken = check_index(segment, audit);
  if (!broken && heap_of(segment)->used != audit->used)
    return audit_fault(audit, 0, "the statistics agree with the blocks");
  return broken;
}

snug_heap_fault snug_heap_check(const snug_heap *heap) {
  snug_heap_fault fault = {NULL, NULL};
  heap_lock(heap);
  for (const snug_heap *each = heap; each && !fault.invariant; each = each->next) {
    struct audit audit = {0, 0, 0, 0};
    fault.invariant = check_segment(&each->segment, &audit);
    fault.where = fault.invariant ? segment_at(&each->segment, audit.where) : NULL;
  }
  heap_unlock(heap);
  return fault;
}
