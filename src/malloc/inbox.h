/* An arena's inbox: its medium blocks that other arenas' threads have freed, until
 * one of its own collects them.
 *
 * Most of such a block is still in the cache of the core that made it. And a thread
 * that only allocates would otherwise go to its arena for every block. */
#ifndef SNUG_INBOX_H
#define SNUG_INBOX_H

#include "arena.h"

#pragma GCC visibility push(hidden)

/* What a cached block counts for: alone among free ones, it keeps about a page more resident. */
static SNUG_HOT size_t cached_weight(size_t size, size_t blocks) {
  return size + (blocks << os_page_shift);
}

enum { INBOX_BLOCKS = 128 /* more: fewer blocks merged only to be cut again */ };

/* Under its arena's lock; the atomic fields are also read without it, as hints. */
struct inbox {
  _Alignas(128) _Atomic bool is_open; /* a thread of the arena has looked for a block here */
  _Atomic size_t count, bytes;
  size_t told_weight; /* as the budget knows it */
  struct parcel {
    void *block;
    uint32_t size;
  } parcels[INBOX_BLOCKS];
};

struct inbox *inbox_of(const struct arena *arena);

/* With the lock held. A block that finds no room within a weight of `most` is freed. */
void inbox_put(struct arena *arena, struct parcel parcel, size_t most);
/* The same, once the caller has taken all parcels. */
void inbox_clear(struct arena *arena);
/* Leaves the arena, after any of those. */
void inbox_leave(struct arena *arena);

/* These take the lock. Closing frees what waits. */
void inbox_close(struct arena *arena);
bool inbox_holds(const void *block);

size_t inboxes_bytes(void);

#pragma GCC visibility pop

#endif
