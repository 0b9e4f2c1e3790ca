/* The allocation calls in general: any strategy, any number of segments, the caller's
 * lock and its hooks. The fast paths of malloc, free and realloc are in default/. */
#include "general.h"

static const size_t max_alignment = (size_t)1 << 30;

const snug_heap_config snug_no_config = {0};

/* A block that the caller holds. */
struct live {
  struct segment *owner; /* NULL after misuse */
  uint32_t offset;
  size_t usable;
};

static struct live find_live(const snug_heap *heap, const void *pointer) {
  struct live live = {NULL, 0, 0};
  while (heap->next && segment_offset(&heap->segment, pointer) >= heap->segment.end)
    heap = heap->next;

  size_t offset = segment_offset(&heap->segment, pointer);
  int misuse = policy_for(heap->config)->usable(&heap->segment, offset, &live.usable);
  if (misuse) {
    heap_report(heap, misuse, pointer);
    return live;
  }
  live.owner = (struct segment *)&heap->segment;
  live.offset = (uint32_t)offset;
  live.usable = annotate_visible(pointer, live.usable);
  return live;
}

static void *allocate_in(snug_heap *heap, size_t size, uint32_t alignment) {
  const struct policy *policy = policy_for(heap->config);
  uint32_t offset = policy->alloc(&heap->segment, size + RED_ZONE, alignment);
  if (!offset)
    return NULL;
  void *pointer = segment_at(&heap->segment, offset);
  size_t usable = 0;
  if (RED_ZONE > 0 && !policy->usable(&heap->segment, offset, &usable))
    annotate_allocated(&heap->segment, pointer, size, usable);
  return pointer;
}

static bool is_possible(size_t size, size_t alignment) {
  return size <= SNUG_HEAP_MAX_REQUEST && alignment - 1 < max_alignment &&
         !(alignment & (alignment - 1));
}

static void *allocate(snug_heap *heap, size_t size, size_t alignment) {
  uint32_t mask = heap->segment.mask, extra = alignment - 1 > mask ? (uint32_t)alignment : 0;
  void *pointer = NULL;
  /* The segment that grows goes last, so that the others fill first. */
  for (int grows = 0; grows < 2; grows++)
    for (snug_heap *each = heap; each && !pointer; each = each->next)
      if (each->grows == grows)
        pointer = allocate_in(each, size, extra);
  if (pointer || !heap->calls->source)
    return pointer;
  snug_heap *added =
      heap->calls->source->new_segment(heap, size + RED_ZONE + extra + mask + 3 * MIN_BLOCK);
  return added ? allocate_in(added, size, extra) : NULL;
}

/* Zeroes a live block from `kept` bytes on, if the heap clears what is freed. */
static void clear_past(struct live live, size_t kept) {
  if (strategy_has(live.owner, SNUG_CLEAR_ON_FREE) && kept < live.usable)
    memset(segment_at(live.owner, live.offset + kept), 0, live.usable - kept);
}

static void release(struct live live) {
  clear_past(live, 0);
  annotate_freed(live.owner, segment_at(live.owner, live.offset), live.usable);
  policy_for(heap_of(live.owner)->config)->release(live.owner, live.offset);
}

/* Ends a call that asked for memory: counts it, tells the hooks, and unlocks. */
static void *conclude(snug_heap *heap, void *pointer, void *previous, size_t size,
                      size_t alignment) {
  const snug_heap_config *config = heap_config(heap);
  snug_event event = {pointer ? SNUG_EVENT_ALLOC : SNUG_EVENT_FAILURE, pointer, previous, size,
                      alignment};
  size_t used = 0;
  for (const snug_heap *each = heap; each; each = each->next)
    used += each->used;
  heap->peak = used > heap->peak ? used : heap->peak;
  heap->failures += !pointer;
  if (pointer && config->on_alloc)
    config->on_alloc(config->context, &event);
  heap_unlock(heap);
  if (!pointer && config->on_failure)
    config->on_failure(config->context, &event);
  return pointer;
}

void *snug_heap_aligned_alloc(snug_heap *heap, size_t alignment, size_t size) {
  heap_lock(heap);
  void *pointer = is_possible(size, alignment) ? allocate(heap, size, alignment) : NULL;
  return conclude(heap, pointer, NULL, size, alignment);
}

void *snug_general_malloc(snug_heap *heap, size_t size) {
  return snug_heap_aligned_alloc(heap, 1, size);
}

void snug_general_free(snug_heap *heap, void *pointer) {
  if (!pointer)
    return;
  const snug_heap_config *config = heap_config(heap);
  heap_lock(heap);
  struct live live = find_live(heap, pointer);
  if (live.owner) {
    snug_event event = {SNUG_EVENT_FREE, NULL, pointer, 0, 1};
    if (config->on_free)
      config->on_free(config->context, &event);
    release(live);
  }
  heap_unlock(heap);
}

/* Resizes a block without taking a new one, or returns NULL. */
static void *resize(struct live live, size_t size, size_t alignment) {
  /* Under annotations a block always moves, which exposes stale pointers to it. */
  if (RED_ZONE > 0 || strategy_has(live.owner, SNUG_REALLOC_BY_COPY))
    return NULL;
  /* A slide would lose a larger alignment, and would leave a copy of the contents behind. */
  bool may_slide =
      alignment - 1 <= live.owner->mask && !strategy_has(live.owner, SNUG_CLEAR_ON_FREE);
  clear_past(live, size);
  uint32_t offset =
      policy_for(heap_of(live.owner)->config)->resize(live.owner, live.offset, size, may_slide);
  return offset ? segment_at(live.owner, offset) : NULL;
}

static void *reallocate(snug_heap *heap, struct live live, size_t size, size_t alignment) {
  void *pointer = segment_at(live.owner, live.offset);
  bool may_stay = !((uintptr_t)pointer & (alignment - 1));
  void *result = may_stay ? resize(live, size, alignment) : NULL;
  if (!result && (result = allocate(heap, size, alignment))) {
    memcpy(result, pointer, size < live.usable ? size : live.usable);
    release(live);
  }
  return !result && may_stay && size <= live.usable ? pointer : result;
}

void *snug_heap_aligned_realloc(snug_heap *heap, void *pointer, size_t alignment, size_t size) {
  if (!pointer)
    return snug_heap_aligned_alloc(heap, alignment, size);
  if (!size) {
    snug_general_free(heap, pointer);
    return NULL;
  }
  heap_lock(heap);
  struct live live = find_live(heap, pointer);
  if (!live.owner) {
    heap_unlock(heap);
    return NULL;
  }
  void *result = is_possible(size, alignment) ? reallocate(heap, live, size, alignment) : NULL;
  return conclude(heap, result, pointer, size, alignment);
}

void *snug_general_realloc(snug_heap *heap, void *pointer, size_t size) {
  return snug_heap_aligned_realloc(heap, pointer, 1, size);
}

void *snug_heap_calloc(snug_heap *heap, size_t count, size_t size) {
  size_t most = SNUG_HEAP_MAX_REQUEST;
  size_t bytes = size && count > most / size ? most + 1 : count * size;
  void *pointer = snug_heap_malloc(heap, bytes);
  return pointer ? memset(pointer, 0, bytes) : NULL;
}

size_t snug_heap_usable_size(const snug_heap *heap, const void *pointer) {
  if (!pointer)
    return 0;
  heap_lock(heap);
  size_t usable = find_live(heap, pointer).usable;
  heap_unlock(heap);
  return usable;
}
