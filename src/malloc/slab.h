/* Slabs of equal slots, for blocks up to 1 KiB. A slab is a tagged block of whole frames:
 *
 *   | 8 B | tag, canary | descriptor, bits | slack | slot | ... | slot |
 *   ^ a frame's start: the block before ends in these 8 bytes           ^ a frame's end
 *
 * Since the slots end at a frame's end, each is aligned to the largest power of two that divides
 * its size. Every free slot holds its key, so a slab of clean pages is opened a few frames at a
 * time.
 *
 * An area's map has an entry for each frame, from which free learns all that it needs without a
 * look at the descriptor. It is 0 outside slabs; mixed.h has the entries of class 0.
 *
 *   bits 0-7    the class
 *   bits 8-10   how many frames into the slab this one is
 *   bits 11-31  the top of (its first slot's address * the class's reciprocal)
 *
 * With a reciprocal just over 2^32 / size, the low 32 bits of address * reciprocal rise by a little
 * over SLOT_DRIFT from one slot to the next, and by 2^22 or more for each byte between slots. So
 * one multiplication tells whether an address is the start of a slot: less the entry, it is small.
 * Below the first slot it wraps. */
#ifndef SNUG_SLAB_H
#define SNUG_SLAB_H

#include "../heap/slots.h"
#include "key.h"
#include "tagged.h"

#include <snug/malloc.h>

enum {
  /* Class n has slots of 16 n bytes. Class 0 has none. */
  CLASSES = SNUG_MALLOC_CLASSES + 1,
  MAX_SLOT = SNUG_MALLOC_CLASSES * ALIGNMENT,
  MAX_FRAMES = 8, /* of a slab. More: fewer descriptors, for slabs that empty less often */
  MAX_SLAB = MAX_FRAMES * FRAME,
  ENTRY_PHASE = MAX_FRAMES << 8, /* the lowest bit of the entry's third part */
  SLOT_DRIFT = 2 * ENTRY_PHASE,  /* more than rounding to that takes off */
  SLOT_TOLERANCE = 3 << 19       /* covers the drift over a frame */
};

/* What the descriptors of uniform and of mixed slabs start with. */
struct slab_head {
  uintptr_t canary; /* first, where an overflow from the block below arrives */
  struct link link;
};

struct slab {
  struct slab_head head;
  uint32_t words; /* a bit for each word of `free` that is not 0 */
  uint16_t first; /* from here to the first slot */
  uint16_t inverse;
  uint16_t slots, used;        /* in its open frames */
  uint8_t class, frames, open; /* how many frames it has, and how many are open */
  bool is_sparse : 1, is_clean : 1;
  uint64_t free[];
};

/* A slab with a free slot is in one of two rings, oldest first. A sparse slab is empty or has a
 * whole free page, which it could give back; it is the last to be used. */
struct slab_class {
  struct link *partial, *sparse;
  struct slab *opening; /* the one that has frames left to open */
  size_t slabs, slots, free;
};

/* An arena's uniform slabs. */
struct slabs {
  size_t sparse_bytes;
  struct slab_class classes[CLASSES];
};

/* Set by slabs_init; 0 for class 0. */
extern uint32_t class_reciprocal[CLASSES];

void slabs_init(void);

static SNUG_HOT size_t class_for(size_t bytes) {
  return (bytes + ALIGNMENT - 1) / ALIGNMENT;
}

/* `pointer` is in an area. While a block is live its entry changes only from uniform to mixed, and
 * either gives its size; so this needs no lock. */
static SNUG_HOT _Atomic uint32_t *map_entry(const void *pointer) {
  /* From the area's last address, which in_area has just worked out. */
  char *last = (char *)((uintptr_t)pointer | (AREA_BYTES - 1));
  return &((struct area *)(last - (AREA_BYTES - 1)))->map[area_offset(pointer) / FRAME];
}

static SNUG_HOT uint32_t slab_entry(const void *pointer) {
  return atomic_load_explicit(map_entry(pointer), memory_order_acquire);
}

static SNUG_HOT size_t entry_class(uint32_t entry) {
  return (uint8_t)entry;
}

/* True also for the entry 0. */
static SNUG_HOT bool entry_has_slot(uint32_t entry, const void *pointer,
                                    const uint32_t *reciprocals) {
  return (uint32_t)(uintptr_t)pointer * reciprocals[entry_class(entry)] - entry < SLOT_TOLERANCE;
}

/* The descriptor of the slab that starts so many frames before that of `pointer`. */
static SNUG_HOT void *slab_at(const void *pointer, size_t frames) {
  struct slab_head *head = (void *)(((uintptr_t)pointer / FRAME - frames) * FRAME + ALIGNMENT);
  if (unlikely(head->canary != block_key(head)))
    report_misuse(SNUG_CORRUPT_HEAP, head);
  return head;
}

static SNUG_HOT struct slab *slab_of(const void *slot) {
  return slab_at(slot, (slab_entry(slot) >> 8) % MAX_FRAMES);
}

static SNUG_HOT char *slab_slot(const struct slab *slab, size_t index) {
  return (char *)slab + slab->first + index * slab->class * ALIGNMENT;
}

static SNUG_HOT struct bitmap free_slots(struct slab *slab) {
  return (struct bitmap){slab->free, 1};
}

/* Gives more slots to a class that has none free. */
bool slabs_grow(struct slabs *slabs, struct pool *pool, size_t class, bool may_grow);
/* Takes a slab that has a free slot out of its class, to be mixed or freed. */
void slab_retire(struct slabs *slabs, struct slab *slab);
/* Frees a slab of either kind, which is in no ring. */
void slab_free(struct slab_head *head);

/* Fills an array downwards from `top` towards `floor`, the lowest address first; gives the top. */
void **slabs_take(struct slabs *slabs, size_t class, void **top, void **floor);
/* Frees the run of slots from `slots` on that lie in the first one's slab; gives its end. */
void **slabs_give(struct slabs *slabs, void **slots, void **end);

/* Whether the slot is free in its slab, as opposed to live or in a cache. */
bool slab_slot_is_free(const void *slot);
bool slab_has_free_page(struct slab *slab);

#endif
