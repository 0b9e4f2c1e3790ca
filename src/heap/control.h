/* The control block at the start of every segment, and what the heap's files
 * ask of one another. A heap is a list of segments, each a small heap of its
 * own; the caller holds the first. */
#ifndef SNUG_CONTROL_H
#define SNUG_CONTROL_H

#include "annotate.h"

#include <snug/heap.h>

/* SNUG_SMALL saves two fifths of the code: it leaves out the slabs and the fast
 * paths, and gives a heap that grows its full table from the start. Unless it is
 * defined, it is on where a 32-bit program is optimized for size. */
#if defined(SNUG_SMALL)
enum { FULL_BUILD = !SNUG_SMALL };
#elif defined(__OPTIMIZE_SIZE__) && SIZE_MAX <= UINT32_MAX
enum { FULL_BUILD = false };
#else
enum { FULL_BUILD = true };
#endif

struct SNUG_OVERLAY snug_heap {
  struct segment segment;
  uint32_t used; /* bytes in the caller's blocks */
  const snug_heap_config *config;
  snug_heap *next;
  size_t peak;       /* in the first segment, of the whole heap */
  uint32_t overhead; /* bytes in blocks that are neither used nor free slots */
  uint32_t failures; /* in the first segment, of the whole heap */
  bool plain;        /* one segment, the default strategy and no lock: the fast path */
  bool sourced;      /* laid out to grow, and not for a fixed size */
  bool grows;        /* the source's next memory should follow this segment */
  bool scattered;    /* the source's memory did not follow this segment */
  /* The strategy's own state comes next. */
};

static SNUG_HOT snug_heap *heap_of(const struct segment *segment) {
  return (snug_heap *)segment;
}

static inline void heap_lock(const snug_heap *heap) {
  if (heap->config->lock)
    heap->config->lock(heap->config->context);
  annotate_inside(true);
}

static inline void heap_unlock(const snug_heap *heap) {
  annotate_inside(false);
  if (heap->config->unlock)
    heap->config->unlock(heap->config->context);
}

static SNUG_HOT void heap_count_used(snug_heap *heap, uint32_t bytes) {
  heap->used += bytes;
  heap->peak = heap->used > heap->peak ? heap->used : heap->peak;
}

/* heap.c: malloc and free for a heap that is not plain, or when its fast path gives up. */
void *snug_general_alloc(snug_heap *heap, size_t size, size_t alignment);
void snug_general_free(snug_heap *heap, void *pointer);

/* regions.c */
void snug_segment_scatter(snug_heap *heap, void *memory, uint32_t size);
snug_heap *snug_segment_from_source(snug_heap *heap, size_t bytes);

/* Leaves room for offset arithmetic past the end not to wrap. */
static const uint32_t max_segment = 0xffff0000;

static SNUG_HOT bool heap_extend(snug_heap *heap, uint32_t missing) {
  if (unlikely(!heap->grows))
    return false;
  if (unlikely(missing > max_segment - heap->segment.end))
    return heap->grows = false;
  void *memory = heap->config->grow(heap->config->context, missing);
  if (unlikely(memory != segment_at(&heap->segment, heap->segment.end))) {
    snug_segment_scatter(heap, memory, missing);
    return false;
  }
  annotate_hide(memory, missing);
  heap->segment.end += missing;
  return true;
}

/* fit/snug.c: the default strategy in one segment. It keeps `used` itself. */
uint32_t snug_default_control_bytes(const snug_heap_config *config, uint32_t fixed_size);
void snug_default_reset(snug_heap *heap);
uint32_t snug_default_alloc(snug_heap *heap, size_t bytes, uint32_t alignment);
void snug_default_release(snug_heap *heap, uint32_t offset);
uint32_t snug_default_resize(snug_heap *heap, uint32_t offset, size_t bytes, bool may_slide);
/* Gives a live block's usable size, or returns what is wrong with `offset`. */
int snug_default_usable(const snug_heap *heap, size_t offset, size_t *usable);
size_t snug_default_largest(const snug_heap *heap);

#endif
