/* The start and the end of a call that relies on a heap's blocks.
 *
 * In a heap that has been attached, such a call marks it as busy while it runs, and as changing
 * while the strategy runs. Whoever gets the lock and finds either mark knows that a call never
 * ended. The checker cannot take the place of the second mark: half a change can expose bytes of
 * a payload as a tag, and those may describe a sound heap that lacks one of the live blocks. */
#ifndef SNUG_ENTRY_H
#define SNUG_ENTRY_H

#include "stamp.h"

static SNUG_HOT void heap_mark(snug_heap *first, enum sharing sharing) {
  order_stores();
  first->sharing = (uint8_t)sharing;
  order_stores();
}

static SNUG_HOT void heap_mark_if_shared(const snug_heap *heap, enum sharing sharing) {
  if (heap_is_shared(heap_first(heap)))
    heap_mark(heap_first(heap), sharing);
}

/* With the lock held, looks for a call that never ended, counts it, and marks what it has left. */
static inline void heap_settle(snug_heap *first) {
  if (SNUG_HOSTED && (first->sharing == SHARING_BUSY || first->sharing == SHARING_CHANGING)) {
    stamp_of(first)->interruptions++;
    heap_mark(first, first->sharing == SHARING_BUSY ? SHARING_IDLE : SHARING_BROKEN);
  }
}

/* For a shared heap that is not idle. If it is broken, reports that and releases the lock. */
static SNUG_COLD bool heap_recover(const snug_heap *heap) {
  heap_settle(heap_first(heap));
  if (heap_first(heap)->sharing == SHARING_IDLE)
    return true;
  heap_report(heap, SNUG_CORRUPT_HEAP, NULL);
  heap_unlock(heap);
  return false;
}

/* Takes the lock. If this is false the heap is broken, and the call must return at once. */
static SNUG_HOT bool heap_enter(const snug_heap *heap) {
  snug_heap *first = heap_first(heap);
  heap_lock(heap);
  if (!heap_is_shared(first))
    return true;
  if (unlikely(first->sharing != SHARING_IDLE) && !heap_recover(heap))
    return false;
  heap_mark(first, SHARING_BUSY);
  return true;
}

static SNUG_HOT void heap_leave(const snug_heap *heap) {
  heap_mark_if_shared(heap, SHARING_IDLE);
  heap_unlock(heap);
}

#endif
