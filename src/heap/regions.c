/* Making a heap of the caller's buffers, and emptying it again. */
#include "regions.h"

/* This makes the library hold the header's inline function as a symbol. */
extern snug_heap *snug_heap_init(void *buffer, size_t size, const snug_heap_config *config);

static const struct heap_calls general_calls = {
    .alloc = snug_general_malloc, .release = snug_general_free, .resize = snug_general_realloc};

bool snug_config_is_valid(const snug_heap_config *config) {
  size_t alignment = config->alignment;
  return !(alignment & (alignment - 1)) && !(alignment & 3) &&
         alignment <= SNUG_HEAP_MAX_ALIGNMENT && !config->lock == !config->unlock &&
         !(config->settings & ~(policy_for(config)->settings | SNUG_CLEAR_ON_FREE));
}

/* `fixed_size` is 0 for a segment that grows. */
static uint32_t region_first_block(const snug_heap_config *config, uint32_t fixed_size) {
  return heap_first_block(policy_for(config)->state_bytes(config, fixed_size), mask_for(config));
}

size_t snug_region_bytes(const snug_heap_config *config, size_t bytes, bool grows) {
  uint32_t mask = mask_for(config);
  return region_first_block(config, grows ? 0 : max_segment) + (mask | (sizeof(void *) - 1)) +
         (bytes > mask ? bytes : mask + 1);
}

static void segment_start(struct segment *segment) {
  const struct policy *policy = policy_for(heap_of(segment)->config);
  if (policy->start)
    policy->start(segment);
  annotate_empty(segment);
}

/* Makes a list of segments that covers the memory, and puts `rest` after it. */
static snug_heap *segments_make(const snug_heap_config *config, const struct heap_calls *calls,
                                char *memory, size_t size, bool grows, snug_heap *rest) {
  uint32_t mask = mask_for(config);
  size_t padding = heap_padding(memory, mask);
  /* The small build has one segment to a region, as its plain heaps must. */
  if (!memory || size < padding || (SNUG_SMALL && size - padding > max_segment))
    return rest;
  memory += padding;
  size -= padding;

  snug_heap *first = rest, **link = &first;
  for (uint32_t end;; memory += end, size -= end) {
    end = size < max_segment ? (uint32_t)size : max_segment;
    snug_heap *heap =
        heap_lay_out(memory, end, region_first_block(config, grows ? 0 : end), mask, config, calls);
    if (!heap)
      return first;
    heap->next = rest;
    heap->sourced = heap->grows = grows;
    segment_start(&heap->segment);
    *link = heap;
    link = &heap->next;
  }
}

snug_heap *snug_region_start(const snug_heap_config *config, const struct heap_calls *calls,
                             void *memory, size_t size, bool grows) {
  snug_heap *heap = segments_make(config, calls, (char *)memory, size, grows, NULL);
  if (heap) {
    config = heap_config(heap);
    heap->fast = !heap->next && !config->strategy && !config->lock && !config->on_alloc &&
                 !config->on_free && !config->on_failure &&
                 !(config->settings & SNUG_CLEAR_ON_FREE) && !RED_ZONE;
  }
  return heap;
}

snug_heap *snug_region_add(snug_heap *heap, void *memory, size_t size, bool grows) {
  const struct heap_calls *calls = heap->calls->source ? heap->calls : &general_calls;
  snug_heap *added = segments_make(heap->config, calls, (char *)memory, size, grows, heap->next);
  if (added == heap->next)
    return NULL;
  /* Other threads read these two without the lock, so they are written only if they change. */
  if (heap->fast)
    heap->fast = false;
  if (heap->calls != calls)
    heap->calls = calls;
  return heap->next = added;
}

snug_heap *snug_init_general(void *buffer, size_t size, const snug_heap_config *config) {
  if (config && !snug_config_is_valid(config))
    return NULL;
  return snug_region_start(config, &general_calls, buffer, size, false);
}

#if !SNUG_HAS_PLAIN_INIT
snug_heap *snug_init_plain(void *buffer, size_t size, const snug_heap_config *config) {
  return snug_init_general(buffer, size, config);
}

snug_heap *snug_init_guarded(void *buffer, size_t size, const snug_heap_config *config) {
  return snug_init_general(buffer, size, config);
}
#endif

bool snug_heap_add_region(snug_heap *heap, void *buffer, size_t size) {
  heap_lock(heap);
  bool added = snug_region_add(heap, buffer, size, false);
  heap_unlock(heap);
  return added;
}

static void segment_reset(snug_heap *heap) {
  struct segment *segment = &heap->segment;
  bool clears = strategy_has(segment, SNUG_CLEAR_ON_FREE);
  heap_zero(heap, STRATEGY_STATE, (clears ? segment->top : segment->first) - TAG_BYTES);
  heap->allocations = heap->peak = heap->used = heap->frees = heap->failures = 0;
#if !SNUG_SMALL
  heap->overhead = heap->overhead_peak = 0;
#endif
  segment->top = segment->first;
  segment_start(segment);
}

void snug_heap_reset(snug_heap *heap) {
  heap_lock(heap);
  for (snug_heap *each = heap; each; each = each->next)
    segment_reset(each);
  heap_unlock(heap);
}
