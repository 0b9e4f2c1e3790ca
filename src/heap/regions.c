/* Where a heap's memory comes from and goes to: buffers, and the source. */
#include "fit/strategy.h"

/* A source whose memory is not adjacent is asked for no less than this, and for
 * half of what the heap has, which keeps the list of segments short. */
enum { MIN_SCATTERED_BYTES = 4096 };

static const snug_heap_config default_config;

static uint32_t alignment_mask(const snug_heap_config *config) {
  struct probe {
    char before;
    union {
      long long integer;
      long double real;
#if __STDC_VERSION__ >= 201112L
      max_align_t any;
#endif
    } widest;
  };
  size_t natural = offsetof(struct probe, widest);
  uint32_t least = config->strategy ? config->strategy->policy->least_alignment : 8;
  return ((uint32_t)(config->alignment ? config->alignment : natural) - 1) | (least - 1);
}

static bool config_is_valid(const snug_heap_config *config) {
  size_t alignment = config->alignment;
  return !(alignment & (alignment - 1)) && !(alignment & 7) &&
         alignment <= SNUG_HEAP_MAX_ALIGNMENT && !config->lock == !config->unlock &&
         !(config->settings & ~(config->strategy ? SNUG_NO_SLABS - 1U : SNUG_NO_SLABS));
}

/* The offset of the first block. `fixed_size` is 0 for a segment that grows. */
static uint32_t first_block(const snug_heap_config *config, uint32_t fixed_size) {
  uint32_t control = config->strategy ? STRATEGY_STATE + config->strategy->state_bytes
                                      : snug_default_control_bytes(config, fixed_size);
  return (control + TAG_BYTES + alignment_mask(config)) & ~alignment_mask(config);
}

static void segment_reset(snug_heap *heap) {
  heap->segment.top = heap->segment.first;
  heap->used = heap->overhead = heap->failures = 0;
  heap->peak = 0;
  if (heap->config->strategy)
    memset(segment_at(&heap->segment, STRATEGY_STATE), 0, heap->config->strategy->state_bytes);
  else
    snug_default_reset(heap);
  annotate_empty(&heap->segment);
}

/* Makes a list of segments that covers the memory, and puts `rest` after it. */
static snug_heap *segments_make(const snug_heap_config *config, char *memory, size_t size,
                                bool grows, snug_heap *rest) {
  uint32_t mask = alignment_mask(config);
  size_t padding = (0 - (uintptr_t)memory) & mask;
  if (!memory || size < padding)
    return rest;
  memory += padding;
  size -= padding;

  snug_heap *first = rest, **link = &first;
  for (uint32_t end;; memory += end, size -= end) {
    end = size < max_segment ? (uint32_t)size : max_segment;
    uint32_t start = first_block(config, grows ? 0 : end);
    if (end < start + (mask < MIN_BLOCK ? MIN_BLOCK : mask + 1))
      return first;
    snug_heap *heap = (snug_heap *)memory;
    annotate_show(heap, start);
    heap->segment.first = start;
    heap->segment.end = end;
    heap->segment.mask = mask;
    heap->config = config;
    heap->next = rest;
    heap->plain = heap->scattered = false;
    heap->sourced = heap->grows = grows;
    segment_reset(heap);
    *link = heap;
    link = &heap->next;
  }
}

/* Puts the memory after `heap` in the list; returns its first segment. */
static snug_heap *segments_add(snug_heap *heap, void *memory, size_t size, bool grows) {
  snug_heap *added = segments_make(heap->config, memory, size, grows, heap->next);
  if (added == heap->next)
    return NULL;
  if (heap->plain) /* never under a lock, outside which other threads read it */
    heap->plain = false;
  return heap->next = added;
}

/* Enough for a segment that holds `bytes` of blocks, however it is aligned. */
static size_t segment_bytes(const snug_heap_config *config, size_t bytes, bool grows) {
  return first_block(config, grows ? 0 : max_segment) + alignment_mask(config) + bytes;
}

snug_heap *snug_heap_init(void *buffer, size_t size, const snug_heap_config *config) {
  config = config ? config : &default_config;
  if (!config_is_valid(config))
    return NULL;
  bool grows = !buffer && config->grow;
  if (grows) {
    size = segment_bytes(config, (alignment_mask(config) | (MIN_BLOCK - 1)) + 1, true);
    buffer = config->grow(config->context, size);
  }
  snug_heap *heap = segments_make(config, buffer, size, grows, NULL);
  if (heap)
    heap->plain = !heap->next && !config->strategy && !config->lock && !RED_ZONE;
  return heap;
}

bool snug_heap_add_region(snug_heap *heap, void *buffer, size_t size) {
  heap_lock(heap);
  bool added = segments_add(heap, buffer, size, false);
  heap_unlock(heap);
  return added;
}

void snug_heap_reset(snug_heap *heap) {
  heap_lock(heap);
  for (snug_heap *each = heap; each; each = each->next)
    segment_reset(each);
  heap_unlock(heap);
}

/* The source's answer to a request to extend `heap` was not adjacent. */
void snug_segment_scatter(snug_heap *heap, void *memory, uint32_t size) {
  if (memory) {
    heap->grows = false;
    heap->scattered = true;
    segments_add(heap, memory, size, false);
  }
}

/* A new segment for `bytes` of blocks, unless there is one that grows: then the
 * source has already refused less. */
snug_heap *snug_segment_from_source(snug_heap *heap, size_t bytes) {
  const snug_heap_config *config = heap->config;
  size_t ample = MIN_SCATTERED_BYTES;
  bool grows = true;
  snug_heap *last = heap;
  for (snug_heap *each = heap; each; last = each, each = each->next) {
    if (each->grows || !config->grow)
      return NULL;
    grows &= !each->scattered;
    ample += each->segment.end / 2;
  }
  if (config->strategy && config->strategy->policy->span)
    bytes = config->strategy->policy->span(bytes);
  size_t least = segment_bytes(config, bytes, grows);
  for (size_t size = grows ? 0 : ample;; size /= 2) {
    size = size < least ? least : size;
    void *memory = config->grow(config->context, size);
    if (memory)
      return segments_add(last, memory, size, grows);
    if (size == least)
      return NULL;
  }
}

size_t snug_heap_trim(snug_heap *heap, size_t keep) {
  const snug_heap_config *config = heap->config;
  size_t returned = 0;
  heap_lock(heap);
  for (snug_heap *each = heap; each && config->shrink; each = each->next) {
    uint32_t room = each->segment.end - each->segment.top;
    uint32_t bytes = each->grows && room > keep ? (room - (uint32_t)keep) & ~each->segment.mask : 0;
    uint32_t end = each->segment.end - bytes;
    annotate_show(segment_at(&each->segment, end), bytes);
    if (bytes && config->shrink(config->context, segment_at(&each->segment, end), bytes)) {
      each->segment.end = end;
      returned += bytes;
    }
    annotate_hide(segment_at(&each->segment, end), each->segment.end - end);
  }
  heap_unlock(heap);
  return returned;
}
