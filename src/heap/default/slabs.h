/* The region heap's slabs, as state.h lays them out: when one is made, how
 * large, and its slots' coming and going. */
#ifndef SNUG_DEFAULT_SLABS_H
#define SNUG_DEFAULT_SLABS_H

#include "growers.h"
#include "slab_map.h"

enum {
  /* A class gets slabs after this many tagged blocks, and one more for every 16 bytes
   * of its size. Sooner is faster; later leaves fewer slabs half empty. */
  BASE_DEMAND = 8,
  /* For its first slab, a class must also have had one in RARE of all the heap's requests, or
   * 255 of them. Where blocks are aligned to 16 or more a tag wastes more, so the bar is lower. */
  RARE = 16,
  RARE_IF_WIDE = 64,
  SLAB_STEP = 128 /* each slab of a class is this much larger than the last */
};

static SNUG_HOT size_t slot_size_for(const struct segment *segment, size_t bytes) {
  return segment_round(segment, (uint32_t)bytes);
}

static SNUG_HOT uint32_t base_demand(size_t slot_size) {
  return BASE_DEMAND + (uint32_t)slot_size / 16;
}

/* The demand at which a class gets its next slab. */
static SNUG_HOT uint32_t class_threshold(const struct segment *segment,
                                         const struct size_class *class, size_t slot_size) {
  size_t requests = class->slabs ? 0 : heap_of(segment)->allocations;
  size_t share = segment->mask < 8 ? requests / RARE : requests / RARE_IF_WIDE;
  uint32_t base = base_demand(slot_size);
  return share < base ? base : share < UINT8_MAX ? (uint32_t)share : UINT8_MAX;
}

/* Counts a request that found no free slot, and says if it should get a new slab. */
static SNUG_HOT bool class_wants_slab(const struct segment *segment, struct size_class *class,
                                      size_t slot_size) {
  if (class->demand >= class_threshold(segment, class, slot_size))
    return true;
  class->demand++;
  return false;
}

/* After a slab's release, lowers the demand so that some tagged blocks come before the next slab.
 * Otherwise one block allocated and freed in a loop would make and release a slab each time. */
static inline void class_back_off(const struct segment *segment, struct size_class *class,
                                  size_t slot_size) {
  uint32_t threshold = class_threshold(segment, class, slot_size);
  uint32_t wait = class->slabs ? BASE_DEMAND : 2 * base_demand(slot_size);
  class->demand = (uint8_t)(threshold > wait ? threshold - wait : 0);
}

/* From a class that has a free slot. */
static SNUG_HOT void *slot_alloc(struct segment *segment, struct size_class *class,
                                 size_t slot_size) {
  size_t name = class->partial;
  struct slab *slab = slab_at(segment, name);
  size_t index = slots_take(&slab->free);
  class->partial = (uint32_t)if_below(slab->free, 1, slab->next, name);
  heap_count_alloc(heap_of(segment), (uint32_t)slot_size);
  return (char *)slab - slab->span + index * slot_size;
}

/* Serves a request of `bytes` from a new slab. If the map does not yet cover the slab's
 * place, the request gets a tagged block instead. NULL if there is no room for a slab. */
static SNUG_APART void *slab_make(struct segment *segment, size_t bytes) {
  uint32_t slot_size = (uint32_t)slot_size_for(segment, bytes);
  struct size_class *class = class_of(segment, slot_size);
  uint32_t least = (GRANULE + slot_size - 1) / slot_size;
  uint32_t slots = slots_wanted(class->slabs, GRANULE, SLAB_STEP, MAX_SPAN) / slot_size;
  slots = slots < least ? least : slots < SLOTS_PER_WORD ? slots : SLOTS_PER_WORD;

  /* A hole too small for the slab that is wanted still beats growing the heap. */
  uint32_t own = engine_size_for(segment, SLAB_BYTES);
  uint32_t block = engine_find(segment, least * slot_size + own);
  if (block && block_size(segment, block) - own < slots * slot_size)
    slots = (block_size(segment, block) - own) / slot_size;
  uint32_t span = slots * slot_size;
  if (!(block = growers_cut(segment, block, span + own)))
    return NULL;
  if (block + span > full_of(segment)->mapped && !map_extend(segment, block + span)) {
    engine_shrink(segment, block, engine_size_for(segment, bytes));
    return count_new_block(segment, block);
  }

  struct slab *slab = slab_at(segment, class->partial = block + span);
  slab->next = 0;
  slab->free = slots_all(slots);
  slab->span = (uint16_t)span;
  slab->eighths = (uint8_t)(slot_size / 8);
  slab->missing = (uint8_t)(SLOTS_PER_WORD - slots);
  map_write(segment, block, block + span, true);
  class->inverse = slot_inverse(slot_size);
  class->slabs = (uint8_t)(class->slabs + (class->slabs < UINT8_MAX));
  slab_table(segment)->slabs++;
  overhead_count(segment, block_size(segment, block) - span);
  return slot_alloc(segment, class, slot_size);
}

static SNUG_APART void slab_release(struct segment *segment, uint32_t name) {
  const struct slab *slab = slab_at(segment, name);
  struct size_class *class = class_of(segment, slab_slot_size(slab));
  uint32_t block = name - slab->span;
  class->slabs = (uint8_t)(class->slabs - (class->slabs > 0));
  class_back_off(segment, class, slab_slot_size(slab));
  if (class->partial == name) {
    class->partial = slab->next;
  } else {
    slab_at(segment, slab->previous)->next = slab->next;
    slab_at(segment, slab->next)->previous = slab->previous;
  }
  /* A second free of a slot will now read the word before it as a tag, which must not look used. */
  for (size_t size = slab_slot_size(slab), slot = block + size; slot < name; slot += size)
    block_erase(segment, slot);
  map_write(segment, block, name, false);
  heap_of(segment)->overhead += slab->span;
  overhead_free(segment, block);
  if (!--slab_table(segment)->slabs)
    map_drop(segment);
  overhead_drop_if_empty(segment);
}

/* Gives the bit of a live slot, or returns what is wrong with the address. */
static SNUG_HOT int slot_misuse(const struct segment *segment, struct slot slot, uint64_t *bit) {
  size_t slot_size = slab_slot_size(slot.slab);
  uint32_t index = slot_index((uint32_t)slot.past_first, class_of(segment, slot_size)->inverse);
  *bit = slot_bit(index);
  if (unlikely(index * slot_size != slot.past_first))
    return SNUG_INVALID_POINTER;
  return unlikely(slot.slab->free & *bit) ? SNUG_DOUBLE_FREE : 0;
}

static SNUG_HOT void slot_release(struct segment *segment, struct slot slot, uint64_t bit) {
  struct slab *slab = slot.slab;
  size_t slot_size = slab_slot_size(slab);
  struct size_class *class = class_of(segment, slot_size);
  uint64_t was_free = slab->free;
  bool emptied = !(~(was_free | bit) << slab->missing);
  slab->free = was_free | bit;
  /* A slab that was full goes to the front of its list. If that list is empty, `first`
   * is 0, and the write to its `previous` lands in the segment's sink. */
  size_t first = class->partial;
  slab->next = (uint32_t)if_below(was_free, 1, first, slab->next);
  class->partial = (uint32_t)if_below(was_free, 1, slot.name, first);
  slab_at(segment, first)->previous = (uint32_t)slot.name;
  heap_count_free(heap_of(segment), (uint32_t)slot_size);
  if (unlikely(emptied))
    slab_release(segment, (uint32_t)slot.name);
}

#endif
