/* The full form's methods for the walk and the checker. */
#include "../list_check.h"
#include "default.h"

#if !SNUG_SMALL
#include "table_shape.h"

static void full_describe(const struct segment *segment, uint32_t block, snug_block *description) {
  const struct bins *bins = &full_of(segment)->bins;
  if (block == segment->top || block == bins->newest)
    return;
  if (!block_is_used(segment, block))
    list_describe(segment, block, bins->heads, bins->count, description);
  else if (slot_at(segment, block).slab)
    description->kind = SNUG_BLOCK_SLAB;
  else if (is_table_or_map(segment, block))
    description->kind = SNUG_BLOCK_OVERHEAD;
}

static bool full_visit_slab(const struct segment *segment, const snug_block *whole,
                            snug_block_visitor *visit, void *context) {
  const struct slab *slab = slot_at(segment, segment_offset(segment, whole->payload)).slab;
  snug_block own = {.kind = SNUG_BLOCK_SLAB, .start = whole->start, .size = TAG_BYTES};
  if (!visit(context, &own))
    return false;
  heap_assume(slab != NULL);
  size_t size = slab_slot_size(slab);
  for (uint32_t index = 0; index < slab_slots(slab); index++) {
    char *start = (char *)whole->payload + index * size;
    snug_block slot = {.start = start, .size = size, .payload = start, .usable = size};
    slot.kind = slab->free & slot_bit(index) ? SNUG_BLOCK_FREE_SLOT : SNUG_BLOCK_USED_SLOT;
    if (!visit(context, &slot))
      return false;
  }
  own.start = (char *)whole->payload + slab->span;
  own.size = whole->size - TAG_BYTES - slab->span;
  return visit(context, &own);
}

static bool seems_used_block(const struct segment *segment, uint32_t block) {
  return segment_holds(segment, block) && block_is_used(segment, block) &&
         block_size_is_sound(segment, block);
}

static bool table_is_sound(const struct segment *segment) {
  const struct full_heap *full = full_of(segment);
  uint32_t fixed_size = segment_fixed_size(segment);
  bool is_builtin = table_is_builtin(segment);
  struct table_shape shape = is_builtin ? builtin_shape(full->heap.settings, fixed_size)
                                        : table_shape(full->heap.settings, UINT32_MAX);
  return (is_builtin ? full->table == builtin_table(fixed_size)
                     : !fixed_size && seems_used_block(segment, full->table)) &&
         full->max_slot == (shape.max_slot & ~segment->mask) &&
         full->bins.heads == full->table + table_heads(shape) && full->bins.count == shape.bins &&
         full->bins.shift == shape.shift;
}

/* The offsets and the counts that the other checks follow. */
static const char *check_state(const struct segment *segment, struct audit *audit) {
  const struct full_heap *full = full_of(segment);
  if (!table_is_sound(segment))
    return audit_fault(audit, 0, "the table has the shape that the heap's size asks for");
  if (full->map ? !full->max_slot || !seems_used_block(segment, full->map) ||
                      full->mapped != map_reach(map_entries(segment, full->map))
                : full->mapped)
    return audit_fault(audit, 0, "the map is a block, and its reach is on record");
  uint32_t next_map = full->max_slot ? slab_table(segment)->next_map : 0;
  if (next_map && (!seems_used_block(segment, next_map) ||
                   map_entries(segment, next_map) <= map_entries(segment, full->map)))
    return audit_fault(audit, full->table, "the next map is a larger block");
  return NULL;
}

/* What a pass over the blocks found, for the tables to agree with. */
struct census {
  uint32_t overhead; /* in bytes */
  uint32_t blocks, slabs, partial_slabs, map_entries;
};

/* The slab that `block` is, by the first entry of the map that lies over it; or 0. */
static uint32_t mapped_slab(const struct segment *segment, uint32_t block) {
  uint32_t entry = (block + GRANULE - 1) / GRANULE;
  if (block >= full_of(segment)->mapped || entry * GRANULE - block >= block_size(segment, block))
    return 0;
  uint32_t distance = map_at(segment, full_of(segment)->map)[entry];
  return distance ? entry * GRANULE + distance + 1 : 0;
}

static const char *check_slab(const struct segment *segment, uint32_t block, uint32_t slab,
                              struct census *census, struct audit *audit) {
  uint32_t size = block_size(segment, block);
  if (!block_is_used(segment, block) || slab % 8 || slab - block + SLAB_BYTES + TAG_BYTES > size)
    return "the map leads to a descriptor inside a used block";
  const struct slab *descriptor = slab_at(segment, slab);
  uint32_t slot_size = (uint32_t)slab_slot_size(descriptor);
  if (slot_size - 1 >= largest_slot(segment) || descriptor->missing >= SLOTS_PER_WORD ||
      descriptor->span != slab - block || descriptor->span != slab_slots(descriptor) * slot_size ||
      class_of(segment, slot_size)->inverse != slot_inverse(slot_size))
    return "a slab's descriptor fits its slots";
  if (descriptor->free >= slots_all(slab_slots(descriptor)))
    return "a slab has a used slot, and no free bit past its last slot";
  for (uint32_t at = (block + GRANULE - 1) / GRANULE; at * GRANULE < slab; at++) {
    if (at >= map_entries(segment, full_of(segment)->map) ||
        map_at(segment, full_of(segment)->map)[at] != map_value(at, slab))
      return "every entry of the map over a slab leads to it";
    census->map_entries++;
  }
  for (uint32_t index = 0; index < slab_slots(descriptor); index++)
    audit->used -= descriptor->free & slot_bit(index) ? slot_size : 0;
  census->overhead += size - descriptor->span;
  census->slabs++;
  census->partial_slabs += descriptor->free != 0;
  return NULL;
}

static const char *take_census(const struct segment *segment, struct census *census,
                               struct audit *audit) {
  for (uint32_t block = segment->first; block != segment->top;
       block += block_size(segment, block)) {
    uint32_t slab = mapped_slab(segment, block);
    const char *broken = slab ? check_slab(segment, block, slab, census, audit) : NULL;
    if (broken)
      return audit_fault(audit, block, broken);
    if (slab || !block_is_used(segment, block))
      continue;
    if (is_table_or_map(segment, block))
      census->overhead += block_size(segment, block);
    else
      census->blocks++;
  }
  audit->used -= census->overhead;
  return NULL;
}

/* No list is right for a block over the ceiling, since a search would not look there. */
static uint32_t full_choose(const struct segment *segment, uint32_t size) {
  const struct bins *bins = &full_of(segment)->bins;
  return bins_may_list(bins, size) ? bin_of(size, bins->shift) : BIN_COUNT;
}

static const char *check_bins(const struct segment *segment, struct audit *audit) {
  const struct bins *bins = &full_of(segment)->bins;
  if (bins->newest_size !=
      (segment_holds(segment, bins->newest) ? block_size(segment, bins->newest) : 0))
    return audit_fault(audit, 0, "the newest free block's size is on record");
  if (bins->newest)
    audit_count(audit, bins->newest);
  const char *broken = NULL;
  for (uint32_t bin = 0; !broken && bin < 64 * BIN_WORDS; bin++) {
    bool has_blocks = bin < bins->count && list_next(segment, bin_head(bins, bin));
    if (has_blocks != (bins->filled[bin / 64] >> bin % 64 & 1))
      return audit_fault(audit, bins->heads, "the bitmap marks the bins that have blocks");
    broken = has_blocks ? list_check(segment, bins->heads, bin, full_choose, audit) : NULL;
  }
  return broken;
}

static const char *check_classes(const struct segment *segment, struct census *census,
                                 struct audit *audit) {
  const struct full_heap *full = full_of(segment);
  for (uint32_t slot_size = 8; slot_size <= full->max_slot; slot_size += 8) {
    uint32_t first = class_of(segment, slot_size)->partial;
    for (uint32_t at = 0, slab = first; slab; at = slab, slab = slab_at(segment, slab)->next) {
      if (!segment_holds(segment, slab) || segment->top - slab < SLAB_BYTES ||
          (at && (slab == first || slab_at(segment, slab)->previous != at)))
        return audit_fault(audit, at, "a list of slabs has links that agree in both directions");
      if (slot_at(segment, slab - 8).name != slab || !slab_at(segment, slab)->free ||
          slab_slot_size(slab_at(segment, slab)) != slot_size)
        return audit_fault(audit, slab, "a class lists only slabs of its size with a free slot");
      census->partial_slabs--;
    }
  }
  if (census->partial_slabs)
    return audit_fault(audit, full->table, "every slab with a free slot is on its class's list");
  bool has_table = segment_fixed_size(segment) || !table_is_builtin(segment);
  if ((uint32_t)full->until_table + census->blocks !=
          BLOCKS_FOR_TABLE - 1 + (has_table ? HAS_TABLE : 0U) ||
      (full->max_slot && slab_table(segment)->slabs != census->slabs))
    return audit_fault(audit, full->table, "the counts of blocks and slabs agree with the tags");
  return NULL;
}

static const char *check_map(const struct segment *segment, struct census *census,
                             struct audit *audit) {
  uint32_t map = full_of(segment)->map, entries = map_entries(segment, map);
  for (uint32_t at = 0; at < entries; at++)
    census->map_entries -= map_at(segment, map)[at] != 0;
  if (census->map_entries)
    return audit_fault(audit, map, "the map has entries only over slabs");

  uint32_t next_map = largest_slot(segment) ? slab_table(segment)->next_map : 0;
  for (uint32_t at = 0; next_map && at < slab_table(segment)->filled; at++)
    if (at >= map_entries(segment, next_map) ||
        map_at(segment, next_map)[at] != (at < entries ? map_at(segment, map)[at] : 0))
      return audit_fault(audit, next_map, "the next map repeats the map as far as it is filled");
  return NULL;
}

static const char *full_check(const struct segment *segment, struct audit *audit) {
  struct census census = {0, 0, 0, 0, 0};
  const char *broken = check_state(segment, audit);
  if (!broken)
    broken = take_census(segment, &census, audit);
  if (!broken)
    broken = check_bins(segment, audit);
  if (!broken)
    broken = check_map(segment, &census, audit);
  if (!broken)
    broken = check_classes(segment, &census, audit);
  if (!broken && heap_of(segment)->overhead != census.overhead)
    return audit_fault(audit, 0, "the count of overhead agrees with the tables and slabs");
  return broken;
}

const snug_strategy snug_default_strategy = {
    .policy = &snug_default_policy,
    .describe = full_describe,
    .visit_slab = full_visit_slab,
    .check = full_check,
};
#endif
