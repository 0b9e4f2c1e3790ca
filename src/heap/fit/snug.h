/* The default strategy's state: bins of free blocks, and slabs for the small
 * sizes that are in demand.
 *
 * A slab is an ordinary used block that holds up to 64 slots of one size:
 *
 *   | tag | slot | slot | ... | slot | descriptor |
 *
 * It can start anywhere and fill any hole. To tell a slot from a tagged block
 * by its address, the map has an entry for every GRANULE bytes of the segment:
 * the distance from that point up to the descriptor of the slab that lies over
 * it, or 0. A slab's slots span a granule or more, so the slab of a slot is
 * found from one of the two points on either side of it. */
#ifndef SNUG_FIT_SNUG_H
#define SNUG_FIT_SNUG_H

#include "../control.h"
#include "../slots.h"

#ifndef X_BITS
#define X_BITS 2
#endif
#ifndef X_CAND
#define X_CAND 8
#endif
#ifndef X_GRAN
#define X_GRAN 512
#endif
#ifndef X_SLOT
#define X_SLOT 128
#endif
#ifndef X_ENTRY
#define X_ENTRY uint8_t
#endif
enum {
  BIN_BITS = X_BITS,       /* more: a closer fit and shorter searches, for a larger table */
  BIN_CANDIDATES = X_CAND, /* more: a closer fit, for a longer worst case */
  GRANULE = X_GRAN,        /* less: smaller slabs for classes in little demand, for a larger map */
  MAX_SLOT = X_SLOT,       /* above this a tag costs less than a slab's unused slots */
  SLAB_BYTES = 20          /* of struct slab, without its padding */
};

#include "bins.h"

typedef X_ENTRY SNUG_OVERLAY map_entry; /* in units of 8 bytes */

enum { MAX_SPAN = sizeof(map_entry) == 1 ? 255 * 8 : 16384 };

struct SNUG_OVERLAY slab {
  uint32_t links[2]; /* among the slabs of its class that have a free slot */
  slot_bits free;
  uint16_t inverse;
  uint8_t eighths; /* the size of a slot, in units of 8 bytes */
  uint8_t slots;
};

struct SNUG_OVERLAY size_class {
  uint32_t partial; /* the head of the list of slabs with a free slot */
  uint16_t slabs;   /* how many it has, modulo 65536: only sizes the next one */
  uint16_t demand;  /* about how many of its live blocks have tags */
};

struct SNUG_OVERLAY slab_table {
  uint32_t slabs;
  uint32_t next_map; /* a larger map that is being filled, a step at a time */
  uint32_t filled;   /* how many of its entries are */
  struct size_class classes[];
};

struct SNUG_OVERLAY tuned {
  snug_heap heap;
  struct bins bins;
  uint32_t table;    /* the slab table, with the bins' heads after it; or 0 */
  uint32_t max_slot; /* 0 without a table */
  uint32_t map;      /* a block of its own, while there are slabs */
  uint32_t mapped;   /* the offsets below this have entries on both sides */
  uint32_t blocks;   /* tagged blocks of the caller's, and slabs */
};

static SNUG_HOT struct tuned *tuned_of(const struct segment *segment) {
  return (struct tuned *)segment;
}

static SNUG_HOT uint32_t largest_slot(const struct segment *segment) {
  return FULL_BUILD ? tuned_of(segment)->max_slot : 0;
}

static SNUG_HOT struct slab_table *slab_table(const struct segment *segment) {
  return (struct slab_table *)segment_at(segment, tuned_of(segment)->table);
}

static SNUG_HOT struct size_class *class_of(const struct segment *segment, uint32_t slot_size) {
  return &slab_table(segment)->classes[(size_t)slot_size / 8 - 1];
}

/* The offset of the head of a class's list. */
static SNUG_HOT uint32_t class_head(const struct segment *segment, uint32_t slot_size) {
  return (uint32_t)segment_offset(segment, class_of(segment, slot_size));
}

/* A slab is named by the offset of its descriptor. */
static SNUG_HOT struct slab *slab_at(const struct segment *segment, uint32_t slab) {
  return (struct slab *)segment_at(segment, slab);
}

static SNUG_HOT uint32_t slab_slot_size(const struct slab *slab) {
  return slab->eighths * 8U;
}

static SNUG_HOT uint32_t slab_span(const struct slab *slab) {
  return slab->slots * slab_slot_size(slab);
}

static SNUG_HOT map_entry *map_at(const struct segment *segment, uint32_t map) {
  return (map_entry *)segment_at(segment, map);
}

static inline uint32_t map_entries(const struct segment *segment, uint32_t map) {
  return map ? (block_size(segment, map) - TAG_BYTES) / (uint32_t)sizeof(map_entry) : 0;
}

/* Whether `block` is the table or a map. */
static SNUG_HOT bool tuned_owns(const struct segment *segment, uint32_t block) {
  const struct tuned *tuned = tuned_of(segment);
  return block == tuned->table || block == tuned->map ||
         (tuned->max_slot && block == slab_table(segment)->next_map);
}

/* The slab whose slots hold `offset`, or 0. */
static SNUG_HOT uint32_t slab_holding(const struct segment *segment, size_t offset) {
  if (!FULL_BUILD || offset >= tuned_of(segment)->mapped)
    return 0;
  const map_entry *entry = map_at(segment, tuned_of(segment)->map) + offset / GRANULE;
  uint32_t point = (uint32_t)offset / GRANULE * GRANULE;
  if (!(entry[0] | entry[1]))
    return 0;
  uint32_t below = point + entry[0] * 8U, above = point + GRANULE + entry[1] * 8U;
  uint32_t slab = offset < below || !entry[1] ? below : above;
  return slab - 1 - offset < slab_span(slab_at(segment, slab)) ? slab : 0;
}

#endif
