/* An area: a gigabyte of addresses, of which only the chunks that are needed are mapped. So the
 * drop-in reserves no address space, and yet an address leads to its area, and to all that is known
 * about it, by arithmetic alone.
 *
 *   | struct area: control, chunks, map | blocks and slabs ... top    | bitmaps of mixed slabs |
 *   0                                   1.25 MiB                      1008 MiB             1 GiB
 *
 * The blocks are one segment of the engine. The lock of the area's arena guards all of it, except
 * where a comment says otherwise. Places in an area are given as offsets. */
#ifndef SNUG_AREA_H
#define SNUG_AREA_H

#include "bitmap.h"
#include "os.h"
#include "ring.h"

/* Free blocks' links are encoded, and a block's owner reads its tag without the lock. */
#define LIST_KEY ((uint32_t)(os_secret >> 32) & ~3U)
#define SNUG_SHARED_TAGS

enum {
  FINE_BINS = 176,   /* up to 128 MiB, and so nearly all that an area holds */
  BIN_CANDIDATES = 4 /* more: a closer fit, for more cache misses */
};

#include "../heap/default/bins.h"

enum {
  ALIGNMENT = 16,
  FRAME = 4096,       /* the unit of slabs and of the page bitmaps; no page is smaller */
  CHUNK = 64 * FRAME, /* the unit of mapping, and of telling cold pages from warm ones */
  AREA_SHIFT = 30,
  AREA_BYTES = 1 << AREA_SHIFT,
  AREA_CHUNKS = AREA_BYTES / CHUNK,
  AREA_SLOTS = 16384,               /* the most areas that a process can have: 16 TiB */
  BITMAP_SHARE = 8 * ALIGNMENT / 2, /* mixed slabs have two bits for each 16 bytes */
  AREA_BITMAPS = AREA_BYTES - AREA_BYTES / BITMAP_SHARE
};

/* So much of an area never has huge pages, which would cost a small process more than they save.
 * The rest follows the system's setting, until pages there are purged. */
#define SMALL_AREA (16 * MIB)

/* See pages.h. */
struct chunk {
  struct link link;          /* among its pool's chunks that have dirty pages */
  uint64_t dirty, committed; /* a bit for each frame */
  bool is_split;             /* in the first chunk of each 2 MiB: those are no huge page */
};

struct area {
  uint32_t unused[3]; /* see tagged.h */
  struct segment segment;
  uint32_t heads[BIN_COUNT];
  struct bins bins;
  struct link link;     /* among its pool's areas */
  size_t ever_used_end; /* no page above was ever committed */
  size_t small_end;     /* huge pages are forbidden up to here */
  size_t mapped_bytes;
  /* These two are read without the lock. See fork.c for an area that has no pool. */
  _Alignas(64) struct pool *pool;
  uint64_t mapped[AREA_CHUNKS / 64];
  _Alignas(64) struct chunk chunks[AREA_CHUNKS];
  _Alignas(CHUNK) _Atomic uint32_t map[AREA_BYTES / FRAME]; /* see slab.h */
};

/* Each area's last address, which is never 0, at an index made from it. An entry is written once,
 * before the area gives out a block; so whoever holds a block is already ordered after the write,
 * and a relaxed load is enough. */
extern _Atomic uintptr_t area_table[AREA_SLOTS];
extern _Atomic size_t area_count;

static SNUG_HOT bool in_area(const void *pointer) {
  uintptr_t address = (uintptr_t)pointer;
  return relaxed_load(&area_table[(address >> AREA_SHIFT) % AREA_SLOTS]) ==
         (address | (AREA_BYTES - 1));
}

static SNUG_HOT struct area *area_of(const void *pointer) {
  return (struct area *)round_down((uintptr_t)pointer, AREA_BYTES);
}

static SNUG_HOT uint32_t area_offset(const void *pointer) {
  return (uintptr_t)pointer % AREA_BYTES;
}

static SNUG_HOT char *area_at(struct area *area, size_t offset) {
  return (char *)area + offset;
}

/* Where it is not, another mapping may lie: a direct block, for one. */
static SNUG_HOT bool area_is_mapped(struct area *area, size_t offset) {
  return bitmap_get((struct bitmap){area->mapped, 1}, offset / CHUNK);
}

/* Zeroed, and mapped as far as its first chunk of blocks; or NULL. */
struct area *area_create(void);
/* Makes sure that these bytes are mapped. */
bool area_map(struct area *area, size_t start, size_t end);
/* For whole chunks, which are mapped. */
bool area_unmap(struct area *area, size_t start, size_t end);
/* Keeps the kernel from filling pages below `end` in order to make a huge one. */
void area_forbid_huge_pages(struct area *area, size_t end);
size_t area_resident(struct area *area);

#endif
