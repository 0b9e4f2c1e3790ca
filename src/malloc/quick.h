/* Quick lists: an arena's blocks over 1 KiB that were freed and are not yet merged, on a list for
 * each sixteenth of a power of two. They stay marked as used, and hold their key.
 *
 * They belong to the arena and not to a thread, so that they can be merged before any thread makes
 * the process grow. A thread of another arena leaves its frees on the remote list, with no lock;
 * most of such a block is still in the cache of the core that wrote it. */
#ifndef SNUG_QUICK_H
#define SNUG_QUICK_H

#include "bitmap.h"
#include "key.h"
#include "report.h"

enum {
  QUICK_BITS = 4,   /* more: a closer fit, for fewer hits */
  QUICK_SHIFT = 10, /* the first list starts at 1 KiB */
  QUICK_LISTS = 20 << QUICK_BITS
};

/* The start of a listed block. */
struct quick_block {
  struct quick_block *next;
  uintptr_t key, checksum;
  size_t usable;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): other cores write the last two */
struct quick {
  /* What the lists keep resident. Alone among free blocks, each keeps about a page more. */
  _Atomic size_t weight;
  size_t blocks;
  uint64_t filled[QUICK_LISTS / 64]; /* a bit may stay set after its list has emptied */
  struct quick_block *lists[QUICK_LISTS];
  _Alignas(128) _Atomic(struct quick_block *) remote;
  _Atomic size_t remote_bytes;
};

static SNUG_HOT size_t quick_weight(const struct quick *quick) {
  return relaxed_load(&quick->weight);
}

static SNUG_HOT size_t block_weight(size_t usable) {
  return round_up(usable, 16) + os_page;
}

static SNUG_HOT size_t quick_index(size_t bytes) {
  size_t exponent = highest_bit((uint32_t)bytes);
  return ((exponent - QUICK_SHIFT - 1) << QUICK_BITS) + (bytes >> (exponent - QUICK_BITS));
}

static SNUG_HOT uintptr_t quick_checksum(const struct quick_block *block) {
  return ((uintptr_t)block->next ^ block->key) + block->usable;
}

static SNUG_HOT void quick_link(void *pointer, size_t usable, struct quick_block *next) {
  struct quick_block *block = pointer;
  *block = (struct quick_block){next, block_key(block), 0, usable};
  block->checksum = quick_checksum(block);
}

/* Notices a write to the freed block before its link is followed. */
static SNUG_HOT struct quick_block *quick_next(const struct quick_block *block) {
  if (unlikely(block->checksum != quick_checksum(block)))
    report_misuse(SNUG_CORRUPT_HEAP, block);
  return block->next;
}

static SNUG_HOT void quick_push(struct quick *quick, void *block, size_t usable) {
  size_t index = quick_index(usable);
  quick_link(block, usable, quick->lists[index]);
  if (!quick->lists[index])
    bitmap_fill((struct bitmap){quick->filled, 1}, index, index + 1, true);
  quick->lists[index] = block;
  relaxed_store(&quick->weight, quick_weight(quick) + block_weight(usable));
  quick->blocks++;
}

/* Takes the first block of a list that has one. */
static SNUG_HOT void *quick_unlist(struct quick *quick, size_t index) {
  struct quick_block *block = quick->lists[index];
  quick->lists[index] = quick_next(block);
  __builtin_prefetch(block->next, 1);
  relaxed_store(&quick->weight, quick_weight(quick) - block_weight(block->usable));
  quick->blocks--;
  return block;
}

/* The newest block of the size's own list if it fits, or else of the next list. NULL if there is
 * none, or it lacks the alignment. */
static SNUG_HOT void *quick_pop(struct quick *quick, size_t bytes, size_t alignment) {
  size_t index = quick_index(bytes);
  index += !quick->lists[index] || quick->lists[index]->usable < bytes;
  if (unlikely(!quick->lists[index] || (uintptr_t)quick->lists[index] & (alignment - 1)))
    return NULL;
  return quick_unlist(quick, index);
}

/* Takes a block off the lists, to be merged: from that of `bytes`, or the next that has any. */
void *quick_evict(struct quick *quick, size_t bytes);

/* Needs no lock. Gives the bytes that now wait on the remote list. */
size_t quick_push_remote(struct quick *quick, void *block, size_t usable);
/* Moves those to the other lists. */
void quick_collect(struct quick *quick);

bool quick_holds(struct quick *quick, const void *block);

#endif
