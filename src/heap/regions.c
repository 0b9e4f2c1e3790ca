/* Making a heap of the caller's buffers, and emptying it again. */
#include "regions.h"

#include "entry.h"
#include "pager.h"

/* This makes the library hold the header's inline function as a symbol. */
extern snug_heap *snug_heap_init(void *buffer, size_t size, const snug_heap_config *config);

bool snug_config_is_valid(const snug_heap_config *config) {
  size_t alignment = config->alignment;
  return !(alignment & (alignment - 1)) && !(alignment & 3) &&
         alignment <= SNUG_HEAP_MAX_ALIGNMENT && !config->lock == !config->unlock &&
         !config->limit &&
         !(config->settings & ~(policy_for(config)->settings | SNUG_CLEAR_ON_FREE));
}

uint32_t snug_region_first_block(const snug_heap_config *config, uint32_t fixed_size) {
  return heap_first_block(policy_for(config)->state_bytes(config, fixed_size), mask_for(config));
}

size_t snug_region_bytes(const snug_heap_config *config, size_t bytes, bool grows) {
  uint32_t mask = mask_for(config);
  return snug_region_first_block(config, grows ? 0 : max_segment) + (mask | (sizeof(void *) - 1)) +
         (bytes > mask ? bytes : mask + 1);
}

static void segment_start(struct segment *segment) {
  const struct policy *policy = segment_policy(segment);
  if (policy->start)
    policy->start(segment);
  if (!heap_is_shared(heap_of(segment)))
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

  unsigned settings = config ? config->settings | (config->strategy ? CLASSIC_STRATEGY : 0) : 0;
  snug_heap *first = rest, *last = NULL;
  for (uint32_t end;; memory += end, size -= end) {
    end = size < max_segment ? (uint32_t)size : max_segment;
    snug_heap *heap = heap_lay_out(memory, end, snug_region_first_block(config, grows ? 0 : end),
                                   mask, config, calls);
    if (!heap)
      return first;
    heap_set_next(heap, rest);
    heap->growth = grows ? GROWTH_OPEN : GROWTH_NONE;
    heap->settings = (uint8_t)settings;
    segment_start(&heap->segment);
    if (last)
      heap_set_next(last, heap);
    else
      first = heap;
    last = heap;
  }
}

/* Whether the full build's fast paths can serve the heap. */
static bool may_be_fast(const snug_heap *heap) {
  if (SNUG_SMALL || RED_ZONE > 0)
    return false;
  const snug_heap_config *config = heap_config(heap);
  return !heap->next && !config->lock && !config->on_alloc && !config->on_free &&
         !config->on_failure && !(heap->settings & (CLASSIC_STRATEGY | SNUG_CLEAR_ON_FREE));
}

snug_heap *snug_region_start(const snug_heap_config *config, const struct heap_calls *calls,
                             void *memory, size_t size, bool grows) {
  snug_heap *heap = segments_make(config, calls, (char *)memory, size, grows, NULL);
  if (heap && may_be_fast(heap))
    heap->fast = true;
  return heap;
}

snug_heap *snug_region_add(snug_heap *heap, void *memory, size_t size, bool grows) {
  const struct heap_calls *calls = heap->calls->source ? heap->calls : &snug_general_calls;
  snug_heap *rest = heap_next(heap);
  snug_heap *added = segments_make(heap->config, calls, (char *)memory, size, grows, rest);
  if (added == rest)
    return NULL;
  /* Other threads read these two without the lock, so they are written only if they change. */
  if (heap->fast)
    heap->fast = false;
  if (heap->calls != calls)
    heap->calls = calls;
  heap_set_next(heap, added);
  return added;
}

void snug_region_drop_next(snug_heap *heap, snug_heap *before) {
  const snug_heap *dropped = heap_next(before);
  heap->allocations += dropped->allocations;
  heap->frees += dropped->frees;
  heap_set_next(before, heap_next(dropped));
  if (may_be_fast(heap))
    heap->fast = true;
  annotate_forget(&dropped->segment);
}

snug_heap *snug_init_general(void *buffer, size_t size, const snug_heap_config *config) {
  if (config && !snug_config_is_valid(config))
    return NULL;
  snug_heap *heap = snug_region_start(config, &snug_general_calls, buffer, size, false);
  if (SNUG_HOSTED && heap && !(heap->settings & CLASSIC_STRATEGY)) {
    /* An earlier heap with less alignment may have left its stamp in the padding. */
    memset(buffer, 0, (size_t)((char *)heap - (char *)buffer));
    stamp_write(heap);
  }
  return heap;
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
  bool added = !heap_is_shared(heap_first(heap)) && snug_region_add(heap, buffer, size, false);
  heap_unlock(heap);
  return added;
}

static bool starts_in(const snug_heap *heap, const void *buffer, size_t size) {
  return (uintptr_t)heap - (uintptr_t)buffer < size;
}

/* Whether the buffer holds segments, and only whole and empty ones that were added. */
static bool is_removable(const snug_heap *first, const char *buffer, size_t size) {
  size_t made_in = heap_has_stamp(first) ? (size_t)stamp_of(first)->size : 1;
  bool found = false;
  for (const snug_heap *each = first; each; each = heap_next(each)) {
    const char *start = (const char *)each;
    if (!starts_in(each, buffer, size)) {
      if ((uintptr_t)buffer - (uintptr_t)start < each->segment.end)
        return false;
    } else if (starts_in(each, first, made_in) || each->used || each->growth != GROWTH_NONE ||
               each->segment.end > size - (size_t)(start - buffer)) {
      return false;
    } else {
      found = true;
    }
  }
  return found;
}

bool snug_heap_remove_region(snug_heap *heap, void *buffer, size_t size) {
  heap_lock(heap);
  bool removed = is_removable(heap_first(heap), (const char *)buffer, size);
  for (snug_heap *each = heap; removed && each->next;)
    if (starts_in(heap_next(each), buffer, size))
      snug_region_drop_next(heap, each);
    else
      each = heap_next(each);
  heap_unlock(heap);
  return removed;
}

static void segment_reset(snug_heap *heap) {
  struct segment *segment = &heap->segment;
  bool clears = strategy_has(segment, SNUG_CLEAR_ON_FREE);
  uint32_t from = STRATEGY_STATE;
  if (heap_has_stamp(heap)) {
    stamp_of(heap)->root = 0;
    heap_zero(heap, from, STAMP_OFFSET);
    from = STAMP_END;
  }
  heap_zero(heap, from, (clears ? segment->top : segment->first) - TAG_BYTES);
  heap->allocations = heap->peak = heap->used = heap->frees = heap->failures = 0;
#if !SNUG_SMALL
  heap->overhead = heap->overhead_peak = 0;
#endif
  segment->top = segment->first;
  segment_start(segment);
}

void snug_heap_reset(snug_heap *heap) {
  snug_heap *first = heap_first(heap);
  heap_lock(heap);
  /* A reset relies on no block, so it may enter a heap that is broken. */
  heap_settle(first);
  heap_mark_if_shared(heap, SHARING_CHANGING);
  while (heap_directs(heap))
    heap_pager(heap)->release(heap, heap_directs(heap)->payload);
  for (snug_heap *each = first; each; each = heap_next(each))
    segment_reset(each);
  heap_leave(heap);
}
