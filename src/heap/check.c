/* The checker of the tags and the counts; each strategy checks its own structures. No
 * check trusts an offset that it has not verified, so all end, and stay in the heap,
 * whatever was overwritten. */
#include "check.h"

#include "dispatch.h"
#include "pager.h"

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
      !segment_policy(segment)->free_blocks_touch)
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
  const snug_strategy *strategy = segment_strategy(segment);
  const char *broken = strategy->check ? strategy->check(segment, audit) : NULL;
  bool is_implicit = strategy->find && !strategy->add;
  if (!broken && strategy->check && !is_implicit && (audit->blocks || audit->sum))
    return audit_fault(audit, STRATEGY_STATE, "every free block is in the index");
  return broken;
}

static const char *check_segment(const struct segment *segment, size_t used, struct audit *audit) {
  if (segment->first > segment->top || segment->top > segment->end ||
      (segment->first | segment->top) & segment->mask)
    return audit_fault(audit, 0, "the blocks lie between the control block and the end");
  const char *broken = check_blocks(segment, audit);
  if (!broken)
    broken = check_index(segment, audit);
  if (!broken && used != audit->used)
    return audit_fault(audit, 0, "the statistics agree with the blocks");
  return broken;
}

snug_heap_fault snug_check_segments(const snug_heap *first, size_t direct_bytes) {
  snug_heap_fault fault = {NULL, NULL};
  if (SNUG_HOSTED && first->sharing >= SHARING_CHANGING)
    return (snug_heap_fault){"no process has died while it was changing the heap", first};
  for (const snug_heap *each = first; each && !fault.invariant; each = heap_next(each)) {
    struct audit audit = {0, 0, 0, 0};
    size_t used = each->used - (each == first ? direct_bytes : 0);
    fault.invariant = check_segment(&each->segment, used, &audit);
    fault.where = fault.invariant ? segment_at(&each->segment, audit.where) : NULL;
  }
  return fault;
}

snug_heap_fault snug_heap_check(const snug_heap *heap) {
  heap_lock(heap);
  snug_heap_fault fault = snug_check_segments(heap_first(heap), heap_direct_bytes(heap));
  heap_unlock(heap);
  return fault;
}
