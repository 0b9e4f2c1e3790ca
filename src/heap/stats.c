/* What a heap can say of itself without a walk. */
#include "dispatch.h"

snug_heap_stats snug_heap_get_stats(const snug_heap *heap) {
  heap_lock(heap);
  snug_heap_stats stats = {0, 0, 0, 0, heap->peak, heap->failures, 0, 0, 0};
  size_t most_taken = heap->peak;
  for (const snug_heap *each = heap; each; each = each->next) {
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
  heap_lock(heap);
  heap->peak = 0;
  for (snug_heap *each = heap; each; each = each->next) {
    heap->peak += each->used;
#if !SNUG_SMALL
    each->overhead_peak = each->overhead;
#endif
  }
  heap_unlock(heap);
}

size_t snug_heap_largest_request(const snug_heap *heap) {
  size_t largest = 0;
  heap_lock(heap);
  for (const snug_heap *each = heap; each; each = each->next) {
    size_t size = policy_for(heap->config)->largest(&each->segment);
    largest = size > largest ? size : largest;
  }
  heap_unlock(heap);
  largest = largest > RED_ZONE ? largest - RED_ZONE : 0;
  return largest < SNUG_HEAP_MAX_REQUEST ? largest : SNUG_HEAP_MAX_REQUEST;
}
