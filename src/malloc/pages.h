/* Which of an area's free pages hold memory, and their return to the kernel.
 *
 * A page that lies wholly inside a free block or the top, clear of the tags and
 * links, is either idle or clean. An idle page has its bit set: it may be
 * resident and hold anything. A clean page is not resident and reads as zeros.
 * No other page has its bit set, unless a slab has lent it. Arguments are offsets of blocks. */
#ifndef SNUG_PAGES_H
#define SNUG_PAGES_H

#include "area.h"

#pragma GCC visibility push(hidden)

/* The block from `block` to `next` is now used; fills in the cut's dirty range. */
void pages_take(struct area *area, uint32_t block, uint32_t next, struct cut *cut);
/* Clears the bits of all pages that the bytes from `start` to `end` touch. */
void pages_forget(struct area *area, uint32_t start, uint32_t end);
/* Makes idle the whole pages from `start` to `end`, which their used block does not need. */
void pages_lend(struct area *area, uint32_t start, uint32_t end);
/* That block is now part of the free memory from `free` to `free_end`. */
void pages_give(struct area *area, uint32_t block, uint32_t next, uint32_t free, uint32_t free_end);

/* Gives idle pages back, the highest first, until `total` has `bytes` returned. */
void pages_purge(struct area *area, size_t bytes, enum purge what, struct purged *total);

#pragma GCC visibility pop

#endif
