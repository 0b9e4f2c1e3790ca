/* The checker: one function for each structure. It trusts no offset that it has
 * not verified, so it ends and stays in the heap whatever was overwritten. */
#include "fit/snug.h"
#include "fit/strategy.h"

/* What the walk over the tags found, for the other structures to agree with. */
struct census {
  uint32_t used, overhead; /* bytes */
  uint32_t blocks, slabs, partial_slabs, map_entries;
  struct audit free;
};

static const snug_heap_fault no_fault = {NULL, NULL};

static snug_heap_fault fault_at(const struct segment *segment, uint32_t offset,
                                const char *invariant) {
  snug_heap_fault fault = {invariant, segment_at(segment, offset)};
  return fault;
}

static const char *check_tags(const struct segment *segment, uint32_t block, bool follows_used) {
  const snug_strategy *strategy = strategy_of(segment);
  if (!block_size_is_sound(segment, block))
    return "a block's size is aligned, 16 or more, and within the heap";
  if (block_follows_used(segment, block) != follows_used)
    return "a tag says whether the block before it is used";
  uint32_t size = block_size(segment, block);
  bool used = block_is_used(segment, block);
  if ((!used || strategy_has(segment, SNUG_FOOTERS_ALWAYS)) &&
      *block_footer_before(segment, block + size) != size)
    return "a footer repeats its block's size";
  if (!used && !follows_used && !strategy_has(segment, SNUG_DEFER_COALESCING) &&
      !(strategy && strategy->policy->free_blocks_touch))
    return "no two free blocks touch";
  if (!used && block + size == segment->top)
    return "the last block is used";
  return NULL;
}

/* The slab that `block` is, by the first entry of the map that lies over it; or 0. */
static uint32_t mapped_slab(const struct segment *segment, uint32_t block) {
  uint32_t entry = (block + GRANULE - 1) / GRANULE;
  if (block >= tuned_of(segment)->mapped || entry * GRANULE - block >= block_size(segment, block))
    return 0;
  uint32_t distance = map_at(segment, tuned_of(segment)->map)[entry];
  return distance ? entry * GRANULE + distance + 1 : 0;
}

static const char *check_slab(const struct segment *segment, uint32_t block, uint32_t slab,
                              struct census *census) {
  uint32_t size = block_size(segment, block);
  if (!block_is_used(segment, block) || slab % 8 || slab - block + SLAB_BYTES + TAG_BYTES > size)
    return "the map leads to a descriptor inside a used block";
  const struct slab *descriptor = slab_at(segment, slab);
  uint32_t slot_size = (uint32_t)slab_slot_size(descriptor);
  if (slot_size - 1 >= tuned_of(segment)->max_slot || descriptor->missing >= SLOTS_PER_WORD ||
      descriptor->span != slab - block || descriptor->span != slab_slots(descriptor) * slot_size ||
      class_of(segment, slot_size)->inverse != slot_inverse(slot_size))
    return "a slab's descriptor fits its slots";
  if (descriptor->free >= slots_all(slab_slots(descriptor)))
    return "a slab has a used slot, and no free bit past its last slot";
  for (uint32_t at = (block + GRANULE - 1) / GRANULE; at * GRANULE < slab; at++) {
    if (at >= map_entries(segment, tuned_of(segment)->map) ||
        map_at(segment, tuned_of(segment)->map)[at] != map_value(at, slab))
      return "every entry of the map over a slab leads to it";
    census->map_entries++;
  }
  for (uint32_t index = 0; index < slab_slots(descriptor); index++)
    census->used += descriptor->free & slot_bit(index) ? 0 : slot_size;
  census->overhead += size - descriptor->span;
  census->slabs++;
  census->partial_slabs += descriptor->free != 0;
  return NULL;
}

static snug_heap_fault check_blocks(const struct segment *segment) {
  bool follows_used = true;
  for (uint32_t block = segment->first; block != segment->top;) {
    const char *broken = check_tags(segment, block, follows_used);
    if (broken)
      return fault_at(segment, block, broken);
    follows_used = block_is_used(segment, block);
    block += block_size(segment, block);
  }
  return no_fault;
}

static snug_heap_fault take_census(const struct segment *segment, struct census *census) {
  bool tuned = !heap_of(segment)->config->strategy;
  for (uint32_t block = segment->first, size; block != segment->top; block += size) {
    uint32_t slab = tuned ? mapped_slab(segment, block) : 0;
    const char *broken = slab ? check_slab(segment, block, slab, census) : NULL;
    if (broken)
      return fault_at(segment, block, broken);
    size = block_size(segment, block);
    if (!block_is_used(segment, block)) {
      census->free.blocks++;
      census->free.sum += block;
    } else if (tuned && tuned_owns(segment, block)) {
      census->overhead += size;
    } else {
      census->blocks += !slab;
      census->used += slab ? 0 : size;
    }
  }
  return no_fault;
}

/* Whether a list may be followed from `at` to `node`. With a link back that
 * agrees at each step, a list cannot loop. */
static bool leads_to(const struct segment *segment, uint32_t at, uint32_t node) {
  return segment_holds(segment, node) && list_back(segment, node) == at;
}

static snug_heap_fault check_bins(const struct segment *segment, struct census *census) {
  const struct bins *bins = &tuned_of(segment)->bins;
  if (bins->newest_size !=
      (segment_holds(segment, bins->newest) ? block_size(segment, bins->newest) : 0))
    return fault_at(segment, 0, "the newest free block's size is on record");
  if (bins->newest)
    audit_count(&census->free, bins->newest);
  for (uint32_t bin = 0; bin < 64 * BIN_WORDS; bin++) {
    uint32_t at = bin_head(bins, bin), block = bin < bins->count ? list_next(segment, at) : 0;
    if (!block != !(bins->filled[bin / 64] >> bin % 64 & 1))
      return fault_at(segment, bins->heads, "the bitmap marks the bins that have blocks");
    for (; block; at = block, block = list_next(segment, block)) {
      if (!leads_to(segment, at, block))
        return fault_at(segment, at, "a free list's links agree in both directions");
      if (block_is_used(segment, block) || bin_of(block_size(segment, block), bins->shift) != bin)
        return fault_at(segment, block, "a bin holds only free blocks of its sizes");
      if (!bins_may_list(bins, block_size(segment, block)))
        return fault_at(segment, block, "no listed block is larger than the ceiling");
      audit_count(&census->free, block);
    }
  }
  if (census->free.blocks || census->free.sum)
    return fault_at(segment, bins->heads, "every free block is in a bin");
  return no_fault;
}

static snug_heap_fault check_classes(const struct segment *segment, struct census *census) {
  const struct tuned *tuned = tuned_of(segment);
  for (uint32_t slot_size = 8; slot_size <= tuned->max_slot; slot_size += 8) {
    uint32_t first = class_of(segment, slot_size)->partial;
    for (uint32_t at = 0, slab = first; slab; at = slab, slab = slab_at(segment, slab)->next) {
      if (!segment_holds(segment, slab) || segment->top - slab < SLAB_BYTES ||
          (at && (slab == first || slab_at(segment, slab)->previous != at)))
        return fault_at(segment, at, "a list of slabs has links that agree in both directions");
      if (!slab_at(segment, slab)->free || slab_slot_size(slab_at(segment, slab)) != slot_size)
        return fault_at(segment, slab, "a class lists only slabs of its size with a free slot");
      census->partial_slabs--;
    }
  }
  if (census->partial_slabs)
    return fault_at(segment, tuned->table, "every slab with a free slot is on its class's list");
  if ((FULL_BUILD &&
       ((uint32_t)tuned->until_table + census->blocks) % HAS_TABLE != BLOCKS_FOR_TABLE - 1) ||
      (tuned->max_slot && slab_table(segment)->slabs != census->slabs))
    return fault_at(segment, tuned->table, "the counts of blocks and slabs agree with the tags");
  return no_fault;
}

static snug_heap_fault check_map(const struct segment *segment, struct census *census) {
  uint32_t map = tuned_of(segment)->map, entries = map_entries(segment, map);
  for (uint32_t at = 0; at < entries; at++)
    census->map_entries -= map_at(segment, map)[at] != 0;
  if (census->map_entries)
    return fault_at(segment, map, "the map has entries only over slabs");

  uint32_t next_map = tuned_of(segment)->max_slot ? slab_table(segment)->next_map : 0;
  if (next_map && !segment_holds(segment, next_map))
    return fault_at(segment, tuned_of(segment)->table, "the next map is a block");
  for (uint32_t at = 0; next_map && at < slab_table(segment)->filled; at++)
    if (at >= map_entries(segment, next_map) ||
        map_at(segment, next_map)[at] != (at < entries ? map_at(segment, map)[at] : 0))
      return fault_at(segment, next_map, "the next map repeats the map as far as it is filled");
  return no_fault;
}

static snug_heap_fault check_index(const struct segment *segment, struct audit *audit) {
  const snug_strategy *strategy = strategy_of(segment);
  const char *broken = strategy->check ? strategy->check(segment, audit) : NULL;
  if (broken)
    return fault_at(segment, audit->where, broken);
  if (strategy->check && strategy->add && (audit->blocks || audit->sum))
    return fault_at(segment, STRATEGY_STATE, "every free block is in the index");
  return no_fault;
}

static snug_heap_fault check_segment(const snug_heap *heap) {
  const struct segment *segment = &heap->segment;
  struct census census = {0, 0, 0, 0, 0, 0, {0, 0, 0}};
  if (segment->first > segment->top || segment->top > segment->end ||
      (segment->first | segment->top) & segment->mask)
    return fault_at(segment, 0, "the blocks lie between the control block and the end");

  snug_heap_fault fault = check_blocks(segment);
  if (!fault.invariant)
    fault = take_census(segment, &census);
  if (!fault.invariant && heap->config->strategy)
    fault = check_index(segment, &census.free);
  if (!heap->config->strategy) {
    if (!fault.invariant)
      fault = check_bins(segment, &census);
    if (!fault.invariant)
      fault = check_map(segment, &census);
    if (!fault.invariant)
      fault = check_classes(segment, &census);
  }
  if (!fault.invariant && (heap->used != census.used || heap->overhead != census.overhead))
    return fault_at(segment, 0, "the statistics agree with the blocks");
  return fault;
}

snug_heap_fault snug_heap_check(const snug_heap *heap) {
  snug_heap_fault fault = no_fault;
  heap_lock(heap);
  for (const snug_heap *each = heap; each && !fault.invariant; each = each->next)
    fault = check_segment(each);
  heap_unlock(heap);
  return fault;
}
