/* A pool: an arena's areas, and the state of their pages.
 *
 *   clean      not resident, and reads as zeros
 *   committed  handed out since it was last clean, so it may be resident and hold anything
 *   dirty      committed, but now wholly free: it holds no block, tag or link
 *
 * Purging makes dirty pages clean. The chunks that have dirty pages are in a ring, in the order of
 * their last free, so the coldest go first. Nothing here asks the kernel what is resident. */
#ifndef SNUG_PAGES_H
#define SNUG_PAGES_H

#include "area.h"

/* Sizes are in bytes. */
struct pool {
  size_t dirty, committed;
  size_t purged;    /* lately, and not needed again so far */
  size_t refaulted; /* lately purged, and then needed again */
  size_t grown;     /* taken for the first time, since the arena last cleared this */
  struct link *coldest, *areas;
};

/* Offsets in an area. */
struct span {
  size_t start, end;
};

static SNUG_HOT struct bitmap committed_frames(struct area *area) {
  return (struct bitmap){&area->chunks->committed, sizeof(struct chunk) / sizeof(uint64_t)};
}

static SNUG_HOT struct bitmap dirty_frames(struct area *area) {
  return (struct bitmap){&area->chunks->dirty, committed_frames(area).stride};
}

/* Whether the span can be used without bringing in a clean page. */
static SNUG_HOT bool pages_are_committed(struct area *area, struct span span) {
  size_t end = round_up(span.end, FRAME) / FRAME;
  return bitmap_find(committed_frames(area), span.start / FRAME, end, false) == end;
}

/* The part of the span outside which all its whole pages are clean. */
struct span pages_committed_part(struct area *area, struct span span);

/* The span, which is mapped, is now in use. */
void pages_take(struct area *area, struct span span);
/* The span is no longer in use, and has joined the unused bytes `around` it. */
void pages_give(struct area *area, struct span span, struct span around);

/* Purges so many bytes of dirty pages, or all. Gives how many the kernel took. */
size_t pages_purge(struct pool *pool, size_t bytes);
/* Gives back the address space of chunks that are clean. */
void pages_unmap_clean(struct pool *pool);

#endif
