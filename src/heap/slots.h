/* The inside of a slab: equal slots with no tags, and a bit for each that is
 * set while it is free. The bits are the only record, so freed memory holds no
 * link to overwrite, a second free always shows, and slots are handed out in
 * address order. The region heap's slabs have one word of bits; the drop-in's
 * have several. */
#ifndef SNUG_SLOTS_H
#define SNUG_SLOTS_H

#include "compiler.h"

enum { SLOTS_PER_WORD = 64 };

typedef uint64_t SNUG_OVERLAY slot_bits;

/* The word in which the first `slots` slots, 1 to 64, are free. */
static SNUG_HOT uint64_t slots_all(uint32_t slots) {
  return ~(uint64_t)0 >> (SLOTS_PER_WORD - slots);
}

static SNUG_HOT uint64_t slot_bit(uint32_t index) {
  return (uint64_t)1 << index % SLOTS_PER_WORD;
}

/* Takes the lowest free slot of a word that has one, and returns its index. */
static SNUG_HOT uint32_t slots_take(slot_bits *free_slots) {
  uint64_t bits = *free_slots;
  *free_slots = bits & (bits - 1);
  return lowest_bit(bits);
}

/* Multiplying by this, in place of dividing by `size`, puts a slot's index in the
 * bits from SLOT_POINT up. That is exact for a slot's offset under 2^SLOT_POINT. */
enum { SLOT_POINT = 18 };

static inline uint16_t slot_inverse(uint32_t size) {
  return (uint16_t)((1U << SLOT_POINT) / size + 1);
}

static SNUG_HOT uint32_t slot_index(uint32_t offset, uint32_t inverse) {
  return offset * inverse >> SLOT_POINT;
}

/* How many bytes of slots a class should add when it has `slabs` slabs. Small slabs
 * waste memory on descriptors, and large ones on the unused half of the last slab. The
 * sum of the two is least if each slab is a fixed step larger than the one before. */
static inline uint32_t slots_wanted(uint32_t slabs, uint32_t least, uint32_t step, uint32_t most) {
  return slabs < (most - least) / step ? least + slabs * step : most;
}

#endif
