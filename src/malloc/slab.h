/* The drop-in's slabs. A slab is a used block of whole frames:
 *
 *   | 12 B | tag | descriptor, bits | slack | slot | slot | ... | slot |
 *   ^ a frame's start: the block before ends in these 12 bytes         ^ a frame's end
 *
 * Since the slots end at a frame's end, each is aligned to the largest power of
 * two that divides its size.
 *
 * The slab map has an entry for each frame, 0 unless it is in a slab, from which
 * free learns all that it needs without a look at the descriptor:
 *
 *   bits 0-7    the class
 *   bits 8-10   how many frames into the slab this one is
 *   bits 11-31  the top of (its first slot's address * the class's reciprocal)
 *
 * With a reciprocal just over 2^32 / size, the low 32 bits of address * reciprocal
 * rise by a little over SLOT_DRIFT from one slot to the next, and by 2^22 or more
 * for each byte between slots. So one multiplication tells whether an address is
 * the start of a slot: less the entry, it is small. Below the first slot it wraps.
 *
 * A slab with only a few used slots lends the frames that have none: they count
 * as idle, and can go back to the kernel. Their entries are off by LENT_FRAME. */
#ifndef SNUG_SLAB_H
#define SNUG_SLAB_H

#include "arena.h"

#pragma GCC visibility push(hidden)

enum {
  MAX_FRAMES = 8, /* of a slab. More: fewer descriptors, for slabs that empty less often */
  ENTRY_PHASE = MAX_FRAMES << 8, /* the lowest bit of the entry's third part */
  SLOT_DRIFT = 2 * ENTRY_PHASE,  /* more than rounding to that takes off */
  SLOT_TOLERANCE = 3 << 19,      /* covers the drift over a frame */
  LENT_FRAME = 1 << 21
};

/* Set by slabs_init; 0 for class 0. */
extern uint32_t class_reciprocal[CLASSES];

void slabs_init(void);

static SNUG_HOT size_t class_for(size_t bytes) {
  return (bytes + ALIGNMENT - 1) / ALIGNMENT;
}

/* `pointer` is in an area. */
static SNUG_HOT uint32_t slab_entry(const void *pointer) {
  /* From the area's last address, which in_area has just worked out. */
  const char *last = (const char *)((uintptr_t)pointer | (AREA_BYTES - 1));
  return ((const struct area *)(last - (AREA_BYTES - 1)))->slab_map[area_offset(pointer) / FRAME];
}

static SNUG_HOT size_t entry_class(uint32_t entry) {
  return (uint8_t)entry;
}

static SNUG_HOT struct slab *slab_of(const void *slot) {
  uintptr_t frame = (uintptr_t)slot / FRAME - (slab_entry(slot) >> 8) % MAX_FRAMES;
  return (struct slab *)(frame * FRAME + ALIGNMENT);
}

/* True also for the entry 0. */
static SNUG_HOT bool entry_has_slot(uint32_t entry, const void *pointer,
                                    const uint32_t *reciprocals) {
  return (uint32_t)(uintptr_t)pointer * reciprocals[entry_class(entry)] - entry < SLOT_TOLERANCE;
}

/* A free block holds this key from when it is freed until it is reused, so the
 * fast path of free can suspect a double free with one load. */
static SNUG_HOT uintptr_t block_key(const void *block) {
  return (uintptr_t)block ^ os_secret;
}

static SNUG_HOT uintptr_t *block_key_at(const void *block) {
  return (uintptr_t *)block + 1;
}

static SNUG_HOT bool block_has_key(const void *block) {
  return *block_key_at(block) == block_key(block);
}

/* Puts up to `count` free slots below `end`, the lowest address last; gives how many. */
size_t slabs_take(struct arena *arena, size_t class, void **end, size_t count);

/* Frees slots of any classes and arenas, and leaves the array in disorder. Returns
 * how often the slab changed from one slot to the next. */
size_t slabs_give(void **slots, size_t count);

/* Whether the slot is free in its slab, as opposed to live or in a cache. */
bool slab_slot_is_free(const void *pointer);

#pragma GCC visibility pop

#endif
