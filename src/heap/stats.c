/* What a heap can say of itself without a walk. */
#include "fit/strategy.h"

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

/* Free blocks that touch count as one: a search that fails merges them. */
static size_t largest_by_walk(const struct segment *segment) {
  const struct policy *policy = strategy_of(segment)->policy;
  uint32_t largest = policy->yield(segment, segment->top, segment->end - segment->top);
  for (uint32_t block = segment->first, run = block; block != segment->top;) {
    bool used = block_is_used(segment, block);
    block += block_size(segment, block);
    run = used ? block : run;
    uint32_t size = policy->yield(segment, run, block - run);
    largest = size > largest ? size : largest;
  }
  return largest < block_size_for(segment, 0) ? 0 : strategy_usable(segment, largest);
}

size_t snug_heap_largest_request(const snug_heap *heap) {
  const snug_strategy *strategy = heap->config->strategy;
  size_t largest = 0;
  heap_lock(heap);
  for (const snug_heap *each = heap; each; each = each->next) {
    size_t size = strategy ? largest_by_walk(&each->segment) : snug_default_largest(each);
    largest = size > largest ? size : largest;
  }
  heap_unlock(heap);
  largest = largest > RED_ZONE ? largest - RED_ZONE : 0;
  return largest < SNUG_HEAP_MAX_REQUEST ? largest : SNUG_HEAP_MAX_REQUEST;
}
