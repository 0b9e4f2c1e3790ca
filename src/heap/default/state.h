/* The state of the default strategy's full form: bins of free blocks, and slabs for
 * the small sizes that are in demand.
 *
 * A slab is an ordinary used block that holds up to 64 slots of one size:
 *
 *   | tag | slot | slot | ... | slot | descriptor |
 *
 * It can start anywhere and fill any hole, so an address does not show whether it is a
 * slot. A map does. It has an entry for every multiple of GRANULE in the segment. If a
 * slab's slots lie over that point, the entry is the distance up to their last byte, which
 * is odd; otherwise it is 0. The slots of a slab span a granule or more, so the slab of any
 * slot lies over the point before it or the point after it. */
#ifndef SNUG_DEFAULT_STATE_H
#define SNUG_DEFAULT_STATE_H

#include "../control.h"
#include "../slots.h"

enum {
  FINE_BINS = 96,     /* up to 128 KiB; more: a closer fit, for a larger table */
  BIN_CANDIDATES = 4, /* more: a closer fit, for a longer worst case */
  GRANULE = 512,      /* less: smaller slabs for classes in little demand, for a larger map */
  MAX_SLOT = 256,     /* above this a tag costs less than a slab's unused slots */
  MAX_SPAN = 4096,    /* more: fewer descriptors, for slabs that empty less often */
  SLAB_BYTES = 20,    /* of struct slab, without its padding */
  /* A heap that grows gets its table at this many blocks. More: larger heaps pay for no
   * table, but their one list takes longer to search. */
  BLOCKS_FOR_TABLE = 32,
  GROWERS = 3,        /* more: more buffers can grow in turn, for a larger control block */
  HAS_TABLE = 1 << 30 /* more blocks than a segment can have */
};

#include "bins.h"

struct SNUG_OVERLAY slab {
  /* Among the slabs of its class that have a free slot. The first has no `previous`. */
  uint32_t next, previous;
  slot_bits free;
  uint16_t span;   /* of all its slots */
  uint8_t eighths; /* the size of a slot, in units of 8 bytes */
  uint8_t missing; /* how many slots it has fewer than 64 */
};

struct SNUG_OVERLAY size_class {
  uint32_t partial; /* the first slab with a free slot */
  uint16_t inverse; /* see slots.h */
  uint8_t slabs;    /* how many it has, up to 255; the next is sized by this */
  uint8_t demand;   /* how many of its requests got a tagged block */
};

struct SNUG_OVERLAY slab_table {
  uint32_t slabs;
  uint32_t next_map; /* a larger map that is being filled, a step at a time */
  uint32_t filled;   /* how many of its entries are */
  struct size_class classes[];
};

struct SNUG_OVERLAY full_heap {
  snug_heap heap;
  struct bins bins;
  uint32_t table;                /* the slab table, with the bins' heads after it */
  uint32_t max_slot;             /* 0 if there is no slab table */
  uint32_t map;                  /* a block of its own, while there are slabs */
  uint32_t mapped;               /* the offsets below this have entries on both sides */
  uint32_t grower_ends[GROWERS]; /* see growers.h; the latest is first, and 0 is none */
  /* Falls by one for each live tagged block, and the heap needs its table when it is below 0.
   * Making the table adds HAS_TABLE. So malloc counts and tests in one instruction. */
  int32_t until_table;
};

static SNUG_HOT struct full_heap *full_of(const struct segment *segment) {
  return (struct full_heap *)segment;
}

static SNUG_HOT uint32_t largest_slot(const struct segment *segment) {
  return full_of(segment)->max_slot;
}

static SNUG_HOT struct slab_table *slab_table(const struct segment *segment) {
  return (struct slab_table *)segment_at(segment, full_of(segment)->table);
}

/* There is a class for every 8 bytes, and a class takes 8 bytes. */
static SNUG_HOT struct size_class *class_of(const struct segment *segment, size_t slot_size) {
  return (struct size_class *)((char *)slab_table(segment)->classes + slot_size) - 1;
}

/* A slab is named by the offset of its descriptor. */
static SNUG_HOT struct slab *slab_at(const struct segment *segment, size_t slab) {
  return (struct slab *)segment_at(segment, slab);
}

static SNUG_HOT uint32_t slab_slots(const struct slab *slab) {
  return SLOTS_PER_WORD - (uint32_t)slab->missing;
}

static SNUG_HOT size_t slab_slot_size(const struct slab *slab) {
  return (size_t)slab->eighths * 8;
}

typedef uint16_t SNUG_OVERLAY map_entry;

static SNUG_HOT map_entry *map_at(const struct segment *segment, uint32_t map) {
  return (map_entry *)segment_at(segment, map);
}

static inline uint32_t map_entries(const struct segment *segment, uint32_t map) {
  return map ? (block_size(segment, map) - TAG_BYTES) / (uint32_t)sizeof(map_entry) : 0;
}

/* What `mapped` is for a map with this many entries. */
static inline uint32_t map_reach(uint32_t entries) {
  return entries > max_segment / GRANULE ? max_segment : (entries - 1) * GRANULE;
}

/* What the map holds at `entry` for a slab that lies over that point. */
static SNUG_HOT map_entry map_value(uint32_t entry, uint32_t slab) {
  return (map_entry)(slab - 1 - entry * GRANULE);
}

/* Whether `block` is the table or a map. */
static SNUG_HOT bool is_table_or_map(const struct segment *segment, uint32_t block) {
  const struct full_heap *full = full_of(segment);
  return block == full->table || block == full->map ||
         (full->max_slot && block == slab_table(segment)->next_map);
}

/* Where an offset is in a slab. */
struct slot {
  struct slab *slab; /* NULL if it is among the slots of none */
  size_t name;       /* the slab's, or 0 */
  size_t past_first;
};

static SNUG_HOT struct slot slot_at(const struct segment *segment, size_t offset) {
  struct slot slot = {NULL, 0, 0};
  if (offset >= full_of(segment)->mapped)
    return slot;
  const map_entry *entry = map_at(segment, full_of(segment)->map) + offset / GRANULE;
  size_t past_point = offset % GRANULE;
  size_t reach = if_below(past_point, entry[0], entry[0], (size_t)entry[1] + GRANULE);
  if (!(reach & 1))
    return slot;
  size_t to_end = reach + 1 - past_point, span = slab_at(segment, offset + to_end)->span;
  if (to_end <= span)
    slot = (struct slot){slab_at(segment, offset + to_end), offset + to_end, span - to_end};
  return slot;
}

#endif
