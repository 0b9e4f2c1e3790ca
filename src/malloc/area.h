/* An area: one segment of the engine, in the drop-in.
 *
 * It starts at a multiple of 1 GiB and is mapped only as far as it has grown,
 * so the drop-in reserves no address space, and yet an address leads to its
 * area, and to its entry in the slab map, by arithmetic alone.
 *
 *   | control, bins | idle pages | slab map | blocks and slabs | top | unmapped
 *
 * Its arena's lock guards all of it, except where a comment says otherwise. */
#ifndef SNUG_AREA_H
#define SNUG_AREA_H

#include "os.h"

/* Free blocks' links are encoded, and a block's owner reads its tag unlocked. */
#define LIST_KEY ((uint32_t)(os_secret >> 32) & ~3U)
#define SNUG_SHARED_TAGS

enum {
  FINE_BINS = 176,   /* up to 128 MiB, and so nearly all that an area holds */
  BIN_CANDIDATES = 4 /* more: a closer fit, for more cache misses */
};

#include "../heap/default/bins.h"

#pragma GCC visibility push(hidden)

enum {
  ALIGNMENT = 16,
  AREA_SHIFT = 30,
  AREA_BYTES = 1 << AREA_SHIFT,
  AREA_SLOTS = 16384, /* the most areas that a process can have: 16 TiB */
  FRAME = 4096,       /* slabs are made of frames; no page is smaller */
  LARGEST_PAGE = 65536,
  AREA_FRAMES = AREA_BYTES / FRAME
};

/* Page numbers from `first` up to `end`. */
struct run {
  uint32_t first, end;
};

enum purge {
  PURGE_HOLES, /* spares the pages that were just brought in ahead of need */
  PURGE_ANY,
  PURGE_AND_UNMAP
};

/* In bytes. The kernel refuses pages that are locked. */
struct purged {
  size_t returned, refused;
};

struct area {
  struct segment segment;
  uint32_t heads[BIN_COUNT];
  struct bins bins;
  size_t idle_pages;
  struct run prepared;
  /* Read without the lock, so on a line of their own. */
  _Alignas(64) struct arena *arena;
  _Atomic uint32_t mapped; /* a copy of segment.end */
  struct area *next;
  _Alignas(64) uint64_t idle[AREA_FRAMES / 64]; /* see pages.h */
  /* See slab.h. Read without the lock: the entry of a live block's frame is stable. */
  _Alignas(LARGEST_PAGE) uint32_t slab_map[AREA_FRAMES];
};

/* Each area's last address, which is never 0, at an index made from it. An entry
 * is written once, before the area gives out a block; so whoever holds a block
 * is already ordered after the write, and a relaxed load is enough. */
extern _Atomic uintptr_t area_table[AREA_SLOTS];

static SNUG_HOT bool in_area(const void *pointer) {
  uintptr_t address = (uintptr_t)pointer;
  return relaxed_load(&area_table[(address >> AREA_SHIFT) % AREA_SLOTS]) ==
         (address | (AREA_BYTES - 1));
}

static SNUG_HOT struct area *area_of(const void *pointer) {
  return (struct area *)((uintptr_t)pointer & ~(uintptr_t)(AREA_BYTES - 1));
}

static SNUG_HOT uint32_t area_offset(const void *pointer) {
  return (uintptr_t)pointer % AREA_BYTES;
}

/* Another mapping can lie in the part of an area's gigabyte that it has not reached. */
static SNUG_HOT bool in_heap(const void *pointer) {
  return in_area(pointer) && area_offset(pointer) < relaxed_load(&area_of(pointer)->mapped);
}

/* The size of a tagged block that the caller holds. Needs no lock. */
static SNUG_HOT uint32_t tagged_size(const void *pointer) {
  return block_size_unlocked(&area_of(pointer)->segment, area_offset(pointer));
}

/* No smaller, or a block could start in the first bytes of the slab after it. */
static SNUG_HOT uint32_t tagged_size_for(size_t bytes) {
  return (uint32_t)at_least(round_up(bytes + TAG_BYTES, ALIGNMENT), 2 * ALIGNMENT);
}

/* What to cut from an area. */
struct cut {
  uint32_t size;      /* of the block */
  uint32_t least;     /* for a slab, the least size that will do; else 0 */
  uint32_t alignment; /* 0 for the usual */
  bool zeroed;        /* the caller will clear it, and may never touch it otherwise */
  /* Given back if so: of the block's whole pages, only those between these may not be zeros. */
  char *dirty, *dirty_end;
};

/* With room for the cut. */
struct area *area_create(struct arena *arena, const struct cut *cut);
/* Only if `may_grow` does it map more. */
void *area_alloc(struct area *area, struct cut *cut, bool may_grow);
/* These check the block, and give the size that it had. */
uint32_t area_free(void *pointer);
uint32_t area_resize(void *pointer, uint32_t size, bool may_grow);
/* Unmaps the top. */
void area_trim(struct area *area);

#pragma GCC visibility pop

#endif
