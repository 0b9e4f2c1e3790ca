/* An arena: a heap that threads share, under one lock. There is one for each
 * core. It is a list of areas, and the slabs that were cut from them. */
#ifndef SNUG_ARENA_H
#define SNUG_ARENA_H

#include "area.h"
#include "lock.h"

#include <snug/malloc.h>

#pragma GCC visibility push(hidden)

enum {
  MAX_ARENAS = 64,
  /* Class n has slots of 16 n bytes. Class 0 has none. */
  CLASSES = SNUG_MALLOC_CLASSES + 1,
  MAX_SLOT = SNUG_MALLOC_CLASSES * ALIGNMENT
};

/* The largest block, and the largest alignment, that an arena serves. */
#define MAX_TAGGED (256 * MIB)

struct slab_class {
  struct slab *partial; /* a ring of the slabs with a free slot, oldest first */
  size_t slabs, slots, taken;
};

struct arena {
  _Alignas(128) struct lock lock;
  size_t used;      /* bytes in used blocks, slabs included */
  size_t idle;      /* bytes in idle pages */
  size_t told_used; /* those two, as the budget last heard them */
  size_t told_idle;
  size_t slab_bytes;               /* the part of `used` in slabs */
  size_t huge_pause, huge_backoff; /* from here to `filled`: see prepare.c */
  uint64_t huge_ns, small_ns; /* what a huge page, and as many bytes of small ones, last cost */
  char *probe;
  size_t filled;
  struct area *areas;
  struct area *current; /* the area that served the last request */
  struct slab_class classes[CLASSES];
};

/* Set by arenas_init. */
extern struct arena arenas[MAX_ARENAS];
extern unsigned arena_count;

void arenas_init(void);

static SNUG_HOT void arena_enter(struct arena *arena) {
  lock_take(&arena->lock);
}

/* Unlocks, and gives pages back to the kernel if too many are now idle. */
void arena_leave(struct arena *arena);

/* With the lock held. */
void *arena_cut(struct arena *arena, struct cut *cut);
void arena_release(struct arena *arena, void *pointer);

/* These take the lock. A failed resize leaves the block as it was. */
void *arena_alloc(struct arena *arena, struct cut *cut);
void arena_free(void *pointer);
bool arena_holds(const void *pointer);
bool arena_resize(void *pointer, uint32_t size, bool may_grow);

/* With no lock held: returns about `bytes` of idle pages. */
struct purged arenas_purge(size_t bytes, enum purge what);
/* The same for every idle page, and the address space of every top; gives the bytes returned. */
size_t arenas_trim(void);

#pragma GCC visibility pop

#endif
