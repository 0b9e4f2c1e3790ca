/* The walk over a heap's blocks. */
#include "fit/snug.h"
#include "fit/strategy.h"

struct walk {
  const snug_heap *heap; /* the segment being walked */
  snug_block_visitor *visit;
  void *context;
};

static snug_block describe(const struct walk *walk, snug_block_kind kind, uint32_t start,
                           uint32_t size) {
  snug_block block = {kind, segment_at(&walk->heap->segment, start), size, NULL, 0, {0}, false};
  return block;
}

static bool visit_bytes(const struct walk *walk, snug_block_kind kind, uint32_t start,
                        uint32_t size) {
  snug_block block = describe(walk, kind, start, size);
  return walk->visit(walk->context, &block);
}

static bool visit_slab(const struct walk *walk, uint32_t block, uint32_t slab) {
  const struct segment *segment = &walk->heap->segment;
  const struct slab *descriptor = slab_at(segment, slab);
  uint32_t slot_size = (uint32_t)slab_slot_size(descriptor),
           end = block + block_size(segment, block);
  if (!visit_bytes(walk, SNUG_BLOCK_SLAB, block - TAG_BYTES, TAG_BYTES))
    return false;
  for (uint32_t index = 0; index < slab_slots(descriptor); index++) {
    bool is_free = descriptor->free & slot_bit(index);
    snug_block slot = describe(walk, is_free ? SNUG_BLOCK_FREE_SLOT : SNUG_BLOCK_USED_SLOT,
                               block + index * slot_size, slot_size);
    slot.payload = slot.start;
    slot.usable = slot_size;
    if (!walk->visit(walk->context, &slot))
      return false;
  }
  return visit_bytes(walk, SNUG_BLOCK_SLAB, slab, end - TAG_BYTES - slab);
}

static void describe_links(const struct segment *segment, uint32_t offset, snug_block *block) {
  const struct bins *bins = &tuned_of(segment)->bins;
  uint32_t next = list_next(segment, offset), back = list_back(segment, offset);
  block->links[0] = next ? segment_at(segment, next) : NULL;
  block->links[1] = (back - bins->heads) / 4 < bins->count ? NULL : segment_at(segment, back);
}

static bool visit_block(const struct walk *walk, uint32_t offset) {
  const struct segment *segment = &walk->heap->segment;
  const snug_strategy *strategy = walk->heap->config->strategy;
  uint32_t size = block_size(segment, offset),
           slab = strategy ? 0 : (uint32_t)slot_at(segment, offset).name;
  bool used = block_is_used(segment, offset);
  if (slab)
    return visit_slab(walk, offset, slab);
  if (!strategy && tuned_owns(segment, offset))
    return visit_bytes(walk, SNUG_BLOCK_OVERHEAD, offset - TAG_BYTES, size);

  snug_block block =
      describe(walk, used ? SNUG_BLOCK_USED : SNUG_BLOCK_FREE, offset - TAG_BYTES, size);
  block.payload = segment_at(segment, offset);
  block.usable = strategy_usable(segment, size);
  if (strategy && strategy->describe)
    strategy->describe(segment, offset, &block);
  if (!strategy && !used && offset != tuned_of(segment)->bins.newest)
    describe_links(segment, offset, &block);
  return walk->visit(walk->context, &block);
}

static bool visit_segment(const struct walk *walk) {
  const struct segment *segment = &walk->heap->segment;
  if (!visit_bytes(walk, SNUG_BLOCK_OVERHEAD, 0, segment->first - TAG_BYTES))
    return false;
  for (uint32_t block = segment->first; block != segment->top; block += block_size(segment, block))
    if (!visit_block(walk, block))
      return false;

  uint32_t room = segment->end - segment->top;
  snug_block top = describe(walk, SNUG_BLOCK_FREE, segment->top - TAG_BYTES, room);
  top.payload = segment_at(segment, segment->top);
  top.usable =
      room < block_size_for(segment, 0) ? 0 : strategy_usable(segment, room & ~segment->mask);
  if (strategy_of(segment) && strategy_of(segment)->describe)
    strategy_of(segment)->describe(segment, segment->top, &top);
  /* The last bytes are where the tag after a full segment's last block would be. */
  return (!room || walk->visit(walk->context, &top)) &&
         visit_bytes(walk, SNUG_BLOCK_OVERHEAD, segment->end - TAG_BYTES, TAG_BYTES);
}

bool snug_heap_walk(const snug_heap *heap, snug_block_visitor *visit, void *context) {
  struct walk walk = {heap, visit, context};
  heap_lock(heap);
  while (walk.heap && visit_segment(&walk))
    walk.heap = walk.heap->next;
  heap_unlock(heap);
  return !walk.heap;
}
