/* The walk over a heap's blocks. */
#include "dispatch.h"
#include "entry.h"
#include "pager.h"

struct walk {
  const snug_strategy *strategy;
  snug_block_visitor *visit;
  void *context;
};

static bool visit_overhead(const struct walk *walk, void *start, uint32_t size) {
  snug_block block = {SNUG_BLOCK_OVERHEAD, start, size, NULL, 0, {NULL, NULL}, false};
  return walk->visit(walk->context, &block);
}

/* Visits a block, or the top. */
static bool visit_block(const struct walk *walk, const struct segment *segment, uint32_t offset,
                        uint32_t size, bool used) {
  snug_block block = {.kind = used ? SNUG_BLOCK_USED : SNUG_BLOCK_FREE,
                      .start = block_tag(segment, offset),
                      .size = size,
                      .payload = segment_at(segment, offset)};
  if (size >= block_size_for(segment, 0))
    block.usable = strategy_usable(segment, size & ~segment->mask);
  if (walk->strategy->describe)
    walk->strategy->describe(segment, offset, &block);
  if (block.kind == SNUG_BLOCK_SLAB)
    return walk->strategy->visit_slab(segment, &block, walk->visit, walk->context);
  if (block.kind == SNUG_BLOCK_OVERHEAD)
    return visit_overhead(walk, block.start, size);
  return walk->visit(walk->context, &block);
}

static bool visit_segment(const struct walk *walk, const struct segment *segment) {
  if (!visit_overhead(walk, segment_at(segment, 0), (uint32_t)segment->first - TAG_BYTES))
    return false;
  for (uint32_t block = segment->first; block != segment->top; block += block_size(segment, block))
    if (!visit_block(walk, segment, block, block_size(segment, block),
                     block_is_used(segment, block)))
      return false;
  uint32_t room = segment->end - segment->top;
  /* The last bytes are where the tag after a full segment's last block would be. */
  return (!room || visit_block(walk, segment, segment->top, room, false)) &&
         visit_overhead(walk, segment_at(segment, segment->end - TAG_BYTES), TAG_BYTES);
}

static bool visit_directs(const struct walk *walk, struct direct *direct) {
  for (; direct; direct = direct->next) {
    snug_block block = {.kind = SNUG_BLOCK_USED,
                        .start = direct,
                        .size = direct->size,
                        .payload = direct->payload,
                        .usable = direct_usable(direct)};
    if (!walk->visit(walk->context, &block))
      return false;
  }
  return true;
}

bool snug_heap_walk(const snug_heap *heap, snug_block_visitor *visit, void *context) {
  const snug_heap *each = heap_first(heap);
  struct walk walk = {segment_strategy(&each->segment), visit, context};
  if (!heap_enter(heap))
    return false;
  while (each && visit_segment(&walk, &each->segment))
    each = heap_next(each);
  bool is_whole = !each && visit_directs(&walk, heap_directs(heap));
  heap_leave(heap);
  return is_whole;
}
