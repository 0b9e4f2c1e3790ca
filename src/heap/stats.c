/* What a heap can say of itself without a walk. */
#include "control.h"

snug_heap_stats snug_heap_get_stats(const snug_heap *heap) {
  heap_lock(heap);
  snug_heap_stats stats = {0, 0, 0, 0, heap->peak, heap->failures};
  for (const snug_heap *each = heap; each; each = each->next) {
    stats.size += each->segment.end;
    stats.used += each->used;
    stats.overhead += each->segment.first + each->overhead;
  }
  heap_unlock(heap);
  stats.free = stats.size - stats.used - stats.overhead;
  return stats;
}

size_t snug_heap_largest_request(const snug_heap *heap) {
  const snug_strategy *strategy = heap->config->strategy;
  size_t largest = 0;
  heap_lock(heap);
  for (const snug_heap *each = heap; each; each = each->next) {
    size_t size = (strategy ? strategy->largest : snug_default_largest)(each);
    largest = size > largest ? size : largest;
  }
  heap_unlock(heap);
  return largest < SNUG_HEAP_MAX_REQUEST ? largest : SNUG_HEAP_MAX_REQUEST;
}
