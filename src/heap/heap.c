/* The allocation calls in general: any strategy, any number of segments, under
 * the caller's lock. The fast paths of malloc and free are in fit/snug.c. */
#include "fit/strategy.h"

static const size_t max_alignment = (size_t)1 << 30;

/* A block that the caller holds. */
struct live {
  snug_heap *owner; /* NULL after misuse */
  uint32_t offset;
  size_t usable;
};

static struct live find_live(const snug_heap *heap, const void *pointer) {
  const snug_heap_config *config = heap->config;
  struct live live = {NULL, 0, 0};
  while (heap->next && segment_offset(&heap->segment, pointer) >= heap->segment.end)
    heap = heap->next;

  size_t offset = segment_offset(&heap->segment, pointer);
  int misuse = config->strategy ? block_misuse(&heap->segment, offset)
                                : snug_default_usable(heap, offset, &live.usable);
  if (misuse) {
    if (!config->on_misuse)
      trap();
    config->on_misuse(config->context, (snug_misuse)misuse, pointer);
    return live;
  }
  live.owner = heap_of(&heap->segment);
  live.offset = (uint32_t)offset;
  if (config->strategy)
    live.usable = strategy_usable(&heap->segment, block_size(&heap->segment, live.offset));
  live.usable = annotate_visible(pointer, live.usable);
  return live;
}

/* For annotations alone. */
static size_t usable_at(const snug_heap *heap, uint32_t offset) {
  size_t usable = 0;
  if (heap->config->strategy)
    return strategy_usable(&heap->segment, block_size(&heap->segment, offset));
  snug_default_usable(heap, offset, &usable);
  return usable;
}

static void *allocate_in(snug_heap *heap, size_t size, uint32_t alignment) {
  const snug_strategy *strategy = heap->config->strategy;
  uint32_t offset = strategy ? strategy->policy->alloc(&heap->segment, size + RED_ZONE, alignment)
                             : snug_default_alloc(heap, size + RED_ZONE, alignment);
  if (!offset)
    return NULL;
  if (strategy)
    heap->used += block_size(&heap->segment, offset);
  void *pointer = segment_at(&heap->segment, offset);
  if (RED_ZONE)
    annotate_allocated(&heap->segment, pointer, size, usable_at(heap, offset));
  return pointer;
}

static void release(struct live live) {
  const snug_strategy *strategy = live.owner->config->strategy;
  annotate_freed(&live.owner->segment, segment_at(&live.owner->segment, live.offset), live.usable);
  if (strategy) {
    live.owner->used -= block_size(&live.owner->segment, live.offset);
    strategy->policy->release(&live.owner->segment, live.offset);
  } else {
    snug_default_release(live.owner, live.offset);
  }
}

static void *resize(struct live live, size_t size, bool may_slide) {
  const snug_strategy *strategy = live.owner->config->strategy;
  struct segment *segment = &live.owner->segment;
  uint32_t offset = 0;
  if (!strategy) {
    offset = snug_default_resize(live.owner, live.offset, size, may_slide);
  } else if (!strategy_has(segment, SNUG_REALLOC_BY_COPY)) {
    uint32_t before = block_size(segment, live.offset);
    offset = strategy->policy->resize(segment, live.offset, size, may_slide);
    live.owner->used += offset ? block_size(segment, offset) - before : 0;
  }
  return offset ? segment_at(segment, offset) : NULL;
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
  if (pointer)
    return pointer;
  snug_heap *added = snug_segment_from_source(heap, size + RED_ZONE + extra + mask + 3 * MIN_BLOCK);
  return added ? allocate_in(added, size, extra) : NULL;
}

/* Ends a call that asked for memory: counts its result and unlocks. */
static void *conclude(snug_heap *heap, void *pointer) {
  size_t used = 0;
  for (const snug_heap *each = heap; each; each = each->next)
    used += each->used;
  heap->peak = used > heap->peak ? used : heap->peak;
  heap->failures += !pointer;
  heap_unlock(heap);
  return pointer;
}

void *snug_general_alloc(snug_heap *heap, size_t size, size_t alignment) {
  heap_lock(heap);
  return conclude(heap, is_possible(size, alignment) ? allocate(heap, size, alignment) : NULL);
}

void snug_general_free(snug_heap *heap, void *pointer) {
  if (!pointer)
    return;
  heap_lock(heap);
  struct live live = find_live(heap, pointer);
  if (live.owner)
    release(live);
  heap_unlock(heap);
}

void *snug_heap_aligned_alloc(snug_heap *heap, size_t alignment, size_t size) {
  return snug_general_alloc(heap, size, alignment);
}

void *snug_heap_calloc(snug_heap *heap, size_t count, size_t size) {
  size_t most = SNUG_HEAP_MAX_REQUEST;
  size_t bytes = size && count > most / size ? most + 1 : count * size;
  void *pointer = snug_heap_malloc(heap, bytes);
  return pointer ? memset(pointer, 0, bytes) : NULL;
}

void *snug_heap_aligned_realloc(snug_heap *heap, void *pointer, size_t alignment, size_t size) {
  if (!pointer)
    return snug_general_alloc(heap, size, alignment);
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
  if (!is_possible(size, alignment))
    return conclude(heap, NULL);

  bool may_stay = !((uintptr_t)pointer & (alignment - 1));
  /* Under annotations a block always moves, which exposes stale pointers to it. */
  void *result =
      may_stay && !RED_ZONE ? resize(live, size, alignment - 1 <= heap->segment.mask) : NULL;
  if (!result && (result = allocate(heap, size, alignment))) {
    memcpy(result, pointer, size < live.usable ? size : live.usable);
    release(live);
  }
  return conclude(heap, !result && may_stay && size <= live.usable ? pointer : result);
}

size_t snug_heap_usable_size(const snug_heap *heap, const void *pointer) {
  if (!pointer)
    return 0;
  heap_lock(heap);
  size_t usable = find_live(heap, pointer).usable;
  heap_unlock(heap);
  return usable;
}
