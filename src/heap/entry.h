/* The start and the end of a call that relies on a heap's blocks.
 *
 * In a heap that has been attached, such a call marks it busy while it runs. Whoever gets the lock
 * and finds that mark knows that a call never ended, and trusts nothing before a full check. */
#ifndef SNUG_ENTRY_H
#define SNUG_ENTRY_H

#include "check.h"
#include "stamp.h"

static SNUG_HOT void heap_mark(snug_heap *first, enum sharing sharing) {
  order_stores();
  first->sharing = (uint8_t)sharing;
  order_stores();
}

/* Counts a call that never ended, and marks what it has left. */
static inline void heap_note_interruption(snug_heap *first, bool is_consistent) {
  stamp_of(first)->interruptions++;
  heap_mark(first, is_consistent ? SHARING_IDLE : SHARING_BROKEN);
}

/* Looks for such a call, with the lock held. */
static inline void heap_settle(snug_heap *first) {
  if (SNUG_HOSTED && first->sharing == SHARING_BUSY)
    heap_note_interruption(first, !snug_check_segments(first, 0).invariant);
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
  if (heap_is_shared(heap_first(heap)))
    heap_mark(heap_first(heap), SHARING_IDLE);
  heap_unlock(heap);
}

#endif
