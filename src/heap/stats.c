/* What a heap can say of itself without a walk. */
#include "dispatch.h"
#include "entry.h"
#include "pager.h"

snug_heap_stats snug_heap_get_stats(const snug_heap *heap) {
  const snug_heap *first = heap_first(heap);
  heap_lock(heap);
  snug_heap_stats stats = {heap_direct_bytes(heap), 0, 0, 0, first->peak, first->failures, 0, 0, 0};
  size_t most_taken = first->peak;
  for (const snug_heap *each = first; each; each = heap_next(each)) {
    stats.size += each->segment.end;
    stats.used += each->used;
    stats.overhead += each->segment.first;
    stats.allocations += each->allocations;
    stats.frees += each->frees;
    most_taken += each->segment.first;
#if !SNUG_SMALL
    stats.overhead += each->overhead;
    most_taken += each->overhead_peak;
#endif
  }
  heap_unlock(heap);
  stats.free = stats.size - stats.used - stats.overhead;
  stats.least_free = stats.size > most_taken ? stats.size - most_taken : 0;
  return stats;
}

void snug_heap_reset_peak(snug_heap *heap) {
  snug_heap *first = heap_first(heap);
  heap_lock(heap);
  first->peak = 0;
  for (snug_heap *each = first; each; each = heap_next(each)) {
    first->peak += each->used;
#if !SNUG_SMALL
    each->overhead_peak = each->overhead;
#endif
  }
  heap_unlock(heap);
}

size_t snug_heap_largest_request(const snug_heap *heap) {
  size_t largest = 0;
  if (!heap_enter(heap))
    return 0;
  for (const snug_heap *each = heap_first(heap); each; each = heap_next(each)) {
    size_t size = segment_policy(&each->segment)->largest(&each->segment);
    largest = size > largest ? size : largest;
  }
  heap_leave(heap);
  largest = largest > RED_ZONE ? largest - RED_ZONE : 0;
  return largest < SNUG_HEAP_MAX_REQUEST ? largest : SNUG_HEAP_MAX_REQUEST;
}
