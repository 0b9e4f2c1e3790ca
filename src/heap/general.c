/* The allocation calls in general: any strategy, any number of segments, the caller's
 * lock and its hooks. The fast paths of malloc, free and realloc are in default/. */
#include "general.h"

#include "entry.h"
#include "pager.h"

static const size_t max_alignment = (size_t)1 << 30;

const snug_heap_config snug_no_config = {0};

const struct heap_calls snug_general_calls = {
    .alloc = snug_general_malloc, .release = snug_general_free, .resize = snug_general_realloc};

/* A block that the caller holds. A direct one is owned by the first segment, and has no offset. */
struct live {
  struct segment *owner; /* NULL after misuse */
  uint32_t offset;
  size_t usable;
};

static SNUG_TINY bool is_direct(struct live live) {
  return SNUG_HOSTED && !live.offset;
}

/* A tool cannot follow the blocks of a heap that other processes use. */
static SNUG_TINY bool is_annotated(const snug_heap *heap) {
  return RED_ZONE > 0 && !heap_is_shared(heap);
}

static SNUG_HOT struct live find_live(const snug_heap *heap, const void *pointer) {
  struct live live = {NULL, 0, 0};
  snug_heap *each = heap_first(heap);
  while (each->next && segment_offset(&each->segment, pointer) >= each->segment.end)
    each = heap_next(each);

  size_t offset = segment_offset(&each->segment, pointer);
  int misuse = segment_policy(&each->segment)->usable(&each->segment, offset, &live.usable);
  if (misuse) {
    const struct direct *direct = direct_find(heap, pointer);
    if (direct)
      return (struct live){&heap_first(heap)->segment, 0, direct_usable(direct)};
    heap_report(heap, misuse, pointer);
    return live;
  }
  live.owner = &each->segment;
  live.offset = (uint32_t)offset;
  live.usable = is_annotated(each) ? annotate_visible(pointer, live.usable) : live.usable;
  return live;
}

static SNUG_HOT void *allocate_in(snug_heap *heap, size_t size, uint32_t alignment) {
  const struct policy *policy = segment_policy(&heap->segment);
  uint32_t offset = policy->alloc(&heap->segment, size + RED_ZONE, alignment);
  if (!offset)
    return NULL;
  void *pointer = segment_at(&heap->segment, offset);
  size_t usable = 0;
  if (RED_ZONE > 0 && !policy->usable(&heap->segment, offset, &usable)) {
    if (is_annotated(heap))
      annotate_allocated(&heap->segment, pointer, size, usable);
    else
      annotate_shared(pointer, usable);
  }
  return pointer;
}

static SNUG_TINY size_t max_request(const snug_heap *heap) {
  return heap_pager(heap) ? PTRDIFF_MAX : SNUG_HEAP_MAX_REQUEST;
}

/* Only a pager is ever asked for more than a segment can give. */
static SNUG_TINY bool suits_segments(size_t size) {
  return !SNUG_HOSTED || size <= SNUG_HEAP_MAX_REQUEST;
}

static SNUG_HOT bool is_possible(const snug_heap *heap, size_t size, size_t alignment) {
  return (size <= SNUG_HEAP_MAX_REQUEST || size <= max_request(heap)) &&
         alignment - 1 < max_alignment && !(alignment & (alignment - 1));
}

static SNUG_HOT void *allocate(snug_heap *heap, size_t size, size_t alignment) {
  snug_heap *first = heap_first(heap);
  uint32_t mask = first->segment.mask, extra = alignment - 1 > mask ? (uint32_t)alignment : 0;
  void *pointer = NULL;
  heap_mark_if_shared(heap, SHARING_CHANGING);
  /* The segment that grows goes last, so that the others fill first. */
  for (int grows = 0; grows < 2 && suits_segments(size); grows++)
    for (snug_heap *each = first; each && !pointer; each = heap_next(each))
      if ((each->growth == GROWTH_OPEN) == grows)
        pointer = allocate_in(each, size, extra);
  heap_mark_if_shared(heap, SHARING_BUSY);
  if (pointer || !heap->calls->source)
    return pointer;
  if (heap_pager(heap) && size + extra >= DIRECT_BYTES)
    return heap_pager(heap)->alloc(heap, size, alignment);
  snug_heap *added =
      heap->calls->source->new_segment(heap, size + RED_ZONE + extra + mask + 3 * MIN_BLOCK);
  return added ? allocate_in(added, size, extra) : NULL;
}

/* Zeroes a live block from `kept` bytes on, if the heap clears what is freed. */
static SNUG_HOT void clear_past(struct live live, size_t kept) {
  if (strategy_has(live.owner, SNUG_CLEAR_ON_FREE) && kept < live.usable)
    memset(segment_at(live.owner, live.offset + kept), 0, live.usable - kept);
}

static SNUG_HOT void release(const snug_heap *heap, struct live live, void *pointer) {
  snug_heap *owner = heap_of(live.owner);
  if (is_direct(live)) {
    heap_pager(owner)->release(owner, pointer);
    return;
  }
  clear_past(live, 0);
  if (is_annotated(owner))
    annotate_freed(live.owner, pointer, live.usable);
  heap_mark_if_shared(heap, SHARING_CHANGING);
  segment_policy(live.owner)->release(live.owner, live.offset);
  heap_mark_if_shared(heap, SHARING_BUSY);
}

/* Ends a call that asked for memory: counts it, tells the hooks, and unlocks. */
static SNUG_HOT void *conclude(snug_heap *heap, void *pointer, void *previous, size_t size,
                               size_t alignment) {
  const snug_heap_config *config = heap_config(heap);
  snug_heap *first = heap_first(heap);
  snug_event event = {pointer ? SNUG_EVENT_ALLOC : SNUG_EVENT_FAILURE, pointer, previous, size,
                      alignment};
  size_t used = first->used;
  for (const snug_heap *each = heap_next(first); each; each = heap_next(each))
    used += each->used;
  first->peak = used > first->peak ? used : first->peak;
  first->failures += !pointer;
  if (pointer && config->on_alloc)
    config->on_alloc(config->context, &event);
  heap_leave(heap);
  if (!pointer && config->on_failure)
    config->on_failure(config->context, &event);
  return pointer;
}

static SNUG_HOT void *request(snug_heap *heap, size_t alignment, size_t size) {
  if (!heap_enter(heap))
    return NULL;
  void *pointer = is_possible(heap, size, alignment) ? allocate(heap, size, alignment) : NULL;
  return conclude(heap, pointer, NULL, size, alignment);
}

void *snug_heap_aligned_alloc(snug_heap *heap, size_t alignment, size_t size) {
  return request(heap, alignment, size);
}

void *snug_general_malloc(snug_heap *heap, size_t size) {
  return request(heap, 1, size);
}

void snug_general_free(snug_heap *heap, void *pointer) {
  if (!pointer || !heap_enter(heap))
    return;
  const snug_heap_config *config = heap_config(heap);
  struct live live = find_live(heap, pointer);
  if (live.owner) {
    snug_event event = {SNUG_EVENT_FREE, NULL, pointer, 0, 1};
    if (config->on_free)
      config->on_free(config->context, &event);
    release(heap, live, pointer);
  }
  heap_leave(heap);
}

/* Changes the mapping of a direct block, or returns NULL. */
static SNUG_HOT void *resize_direct(struct live live, void *pointer, size_t size,
                                    size_t alignment) {
  snug_heap *heap = heap_of(live.owner);
  /* A mapping that grows may move, and is then aligned only to a page. */
  if (size > live.usable && alignment > SNUG_HEAP_MAX_ALIGNMENT)
    return NULL;
  return heap_pager(heap)->resize(heap, pointer, size);
}

/* Resizes a block without taking a new one, or returns NULL. */
static void *resize(const snug_heap *heap, struct live live, void *pointer, size_t size,
                    size_t alignment) {
  if (is_direct(live))
    return size < DIRECT_BYTES ? NULL : resize_direct(live, pointer, size, alignment);
  /* Under annotations a block always moves, which exposes stale pointers to it. */
  if (RED_ZONE > 0 || strategy_has(live.owner, SNUG_REALLOC_BY_COPY) || !suits_segments(size))
    return NULL;
  /* A slide would lose a larger alignment, and would leave a copy of the contents behind. */
  bool may_slide =
      alignment - 1 <= live.owner->mask && !strategy_has(live.owner, SNUG_CLEAR_ON_FREE);
  clear_past(live, size);
  heap_mark_if_shared(heap, SHARING_CHANGING);
  uint32_t offset = segment_policy(live.owner)->resize(live.owner, live.offset, size, may_slide);
  heap_mark_if_shared(heap, SHARING_BUSY);
  return offset ? segment_at(live.owner, offset) : NULL;
}

static void *reallocate(snug_heap *heap, struct live live, void *pointer, size_t size,
                        size_t alignment) {
  bool may_stay = !((uintptr_t)pointer & (alignment - 1));
  void *result = may_stay ? resize(heap, live, pointer, size, alignment) : NULL;
  if (!result && (result = allocate(heap, size, alignment))) {
    memcpy(result, pointer, size < live.usable ? size : live.usable);
    release(heap, live, pointer);
  }
  /* A direct block that has become small belongs in a segment, but can do without. */
  if (!result && may_stay && is_direct(live) && size < DIRECT_BYTES)
    result = resize_direct(live, pointer, size, alignment);
  return !result && may_stay && size <= live.usable ? pointer : result;
}

void *snug_heap_aligned_realloc(snug_heap *heap, void *pointer, size_t alignment, size_t size) {
  if (!pointer)
    return snug_heap_aligned_alloc(heap, alignment, size);
  if (!size) {
    snug_general_free(heap, pointer);
    return NULL;
  }
  if (!heap_enter(heap))
    return NULL;
  struct live live = find_live(heap, pointer);
  if (!live.owner) {
    heap_leave(heap);
    return NULL;
  }
  void *result =
      is_possible(heap, size, alignment) ? reallocate(heap, live, pointer, size, alignment) : NULL;
  return conclude(heap, result, pointer, size, alignment);
}

void *snug_general_realloc(snug_heap *heap, void *pointer, size_t size) {
  return snug_heap_aligned_realloc(heap, pointer, 1, size);
}

/* Whether a new block is direct. Its pages are then zeros, and are best left untouched. */
static SNUG_HOT bool is_fresh(const snug_heap *heap, const void *pointer, size_t size) {
  if (size < DIRECT_BYTES || !heap_pager(heap))
    return false;
  heap_lock(heap);
  bool found = direct_find(heap, pointer);
  heap_unlock(heap);
  return found;
}

void *snug_heap_calloc(snug_heap *heap, size_t count, size_t size) {
  size_t most = max_request(heap);
  size_t bytes = size && count > most / size ? most + 1 : count * size;
  void *pointer = snug_heap_malloc(heap, bytes);
  return pointer && !is_fresh(heap, pointer, bytes) ? memset(pointer, 0, bytes) : pointer;
}

size_t snug_heap_usable_size(const snug_heap *heap, const void *pointer) {
  if (!pointer || !heap_enter(heap))
    return 0;
  size_t usable = find_live(heap, pointer).usable;
  heap_leave(heap);
  return usable;
}
