/* The control block at the start of every segment. A heap is a list of segments,
 * each a small heap of its own, and the caller holds the first; or, after
 * snug_heap_attach, a handle that leads to it.
 *
 * An attached heap's `config` and `calls` are pointers of the process that made it. So they are
 * read only in the block that the caller holds, and in segments that have a source or a classic
 * strategy, which cannot be attached. */
#ifndef SNUG_CONTROL_H
#define SNUG_CONTROL_H

#include "annotate.h"

#include <snug/heap.h>

/* What serves a heap's malloc, free and realloc. Only the init function that installs a
 * table refers to it, so a program links nothing that its configuration does not ask for. */
struct heap_calls {
  void *(*alloc)(snug_heap *heap, size_t size);
  void (*release)(snug_heap *heap, void *pointer);
  void *(*resize)(snug_heap *heap, void *pointer, size_t size); /* NULL: see default/small.c */
  /* For default/small.c alone: reports a pointer that failed the checks. NULL traps. */
  void (*report)(const snug_heap *heap, const void *pointer);
  const struct heap_source *source; /* NULL in a heap that does not grow */
};

/* The rare steps of growth, which source.c describes. */
struct heap_source {
  void (*scatter)(snug_heap *heap, void *memory, uint32_t size);
  snug_heap *(*new_segment)(snug_heap *heap, size_t bytes);
#if SNUG_HOSTED
  /* In a created heap, which has no `grow`, these take its place. See also pager.h. */
  bool (*extend)(snug_heap *heap, uint32_t missing);
  const struct heap_pager *pager;
#endif
};

enum growth {
  GROWTH_NONE,     /* the segment was laid out for a fixed size */
  GROWTH_OPEN,     /* the source's next memory should follow it */
  GROWTH_ENDED,    /* it has grown as far as it can */
  GROWTH_SCATTERED /* the source's memory did not follow it */
};

/* These values are stored data: see stamp.h. */
enum sharing {
  SHARING_NONE,     /* the heap has no stamp, and cannot be attached */
  SHARING_PRIVATE,  /* it has never been attached */
  SHARING_IDLE,     /* it has been, and no call is under way */
  SHARING_BUSY,     /* a call has begun and has not ended */
  SHARING_CHANGING, /* that call is changing the tags and tables */
  SHARING_BROKEN    /* a call never ended its change */
};

/* Among a segment's settings: its configuration names a strategy. */
enum { CLASSIC_STRATEGY = 128 };

struct SNUG_OVERLAY snug_heap {
  struct segment segment;
  uint32_t failures; /* in the first segment, of the whole heap */
#if !SNUG_SMALL
  uint32_t overhead; /* bytes in blocks that are neither used nor free slots */
  uint32_t overhead_peak;
#endif
  bool fast;        /* the full build's fast paths may run: see default/full.c */
  uint8_t growth;   /* an enum growth */
  uint8_t settings; /* those of the configuration */
  uint8_t sharing;  /* an enum sharing; the first segment's is that of the whole heap */

  /* The rest are as wide as a pointer. */
  const snug_heap_config *config; /* may be NULL */
  const struct heap_calls *calls;
  uintptr_t next; /* see heap_next */
  size_t allocations;
  size_t peak; /* in the first segment, of the whole heap */
  size_t used; /* bytes in the caller's blocks */
  size_t frees;
};

/* The offset of the strategy's own state, which follows the control block. */
enum { STRATEGY_STATE = sizeof(snug_heap) };

static SNUG_TINY snug_heap *heap_of(const struct segment *segment) {
  return (snug_heap *)segment;
}

/* Where a heap can be attached, the link to the next segment is a distance and not an address. */
static SNUG_TINY uintptr_t heap_link_base(const snug_heap *heap) {
  return SNUG_HOSTED ? (uintptr_t)heap : 0;
}

static SNUG_TINY snug_heap *heap_next(const snug_heap *heap) {
  return heap->next ? (snug_heap *)(heap_link_base(heap) + heap->next) : NULL;
}

static SNUG_TINY void heap_set_next(snug_heap *heap, const snug_heap *next) {
  heap->next = next ? (uintptr_t)next - heap_link_base(heap) : 0;
}

/* The first segment of the heap that the caller holds. A handle has no blocks, and links to it. */
static SNUG_TINY snug_heap *heap_first(const snug_heap *heap) {
  return (snug_heap *)((uintptr_t)heap + (SNUG_HOSTED && !heap->segment.first ? heap->next : 0));
}

/* Whether a segment has been attached, so that other processes may be using it. */
static SNUG_TINY bool heap_is_shared(const snug_heap *heap) {
  return SNUG_HOSTED && heap->sharing >= SHARING_IDLE;
}

extern const snug_heap_config snug_no_config;

static SNUG_HOT const snug_heap_config *heap_config(const snug_heap *heap) {
  return heap->config ? heap->config : &snug_no_config;
}

static inline void heap_lock(const snug_heap *heap) {
  if (heap->config && heap->config->lock)
    heap->config->lock(heap->config->context);
  annotate_inside(true);
}

static inline void heap_unlock(const snug_heap *heap) {
  annotate_inside(false);
  if (heap->config && heap->config->unlock)
    heap->config->unlock(heap->config->context);
}

static SNUG_HOT void heap_report(const snug_heap *heap, int misuse, const void *pointer) {
  if (!heap->config || !heap->config->on_misuse)
    trap();
  heap->config->on_misuse(heap->config->context, (snug_misuse)misuse, pointer);
}

static SNUG_HOT void heap_count_resize(snug_heap *heap, size_t before, size_t after) {
  heap->used += after - before;
#if SNUG_SMALL
  if (heap->used > heap->peak)
    heap->peak = heap->used;
#else /* with no branch to mispredict */
  heap->peak = heap->used > heap->peak ? heap->used : heap->peak;
#endif
}

static SNUG_HOT void heap_count_alloc(snug_heap *heap, uint32_t bytes) {
  heap->allocations++;
  heap_count_resize(heap, 0, bytes);
}

static SNUG_HOT void heap_count_free(snug_heap *heap, uint32_t bytes) {
  heap_assert(bytes <= heap->used);
  heap->frees++;
  heap->used -= bytes;
}

/* An alignment less one, where 0 stands for that of max_align_t. */
static SNUG_HOT uint32_t alignment_mask(size_t alignment) {
  struct probe {
    char before;
    union {
      long long integer;
      long double real;
/* Microsoft's C library has no max_align_t. */
#if __STDC_VERSION__ >= 201112L && !defined(_MSC_VER)
      max_align_t any;
#endif
    } widest;
  };
  size_t natural = offsetof(struct probe, widest);
  return (uint32_t)(alignment ? alignment : natural) - 1;
}

/* The offset of the first block, after `state_bytes` of the strategy's. */
static SNUG_HOT uint32_t heap_first_block(uint32_t state_bytes, uint32_t mask) {
  return (STRATEGY_STATE + state_bytes + TAG_BYTES + mask) & ~mask;
}

/* How far above `memory` a segment can start. */
static SNUG_HOT size_t heap_padding(const void *memory, uint32_t mask) {
  return (0 - (uintptr_t)memory) & (mask | (sizeof(void *) - 1));
}

/* Zeroes the words from `from` up to `to`, in a way that links no memset. */
static SNUG_HOT void heap_zero(void *base, uint32_t from, uint32_t to) {
  while (to > from)
    *(volatile word *)((char *)base + (to -= TAG_BYTES)) = 0;
}

/* Makes an empty segment in `size` bytes at `memory`, which needs no padding. The
 * counts and the strategy's state are all zeros. Returns NULL if no block would fit. */
static SNUG_HOT snug_heap *heap_lay_out(void *memory, uint32_t size, uint32_t first, uint32_t mask,
                                        const snug_heap_config *config,
                                        const struct heap_calls *calls) {
  if (size <= first + (mask | (MIN_BLOCK - 1)))
    return NULL;
  annotate_show(memory, first);
  heap_zero(memory, 0, first);
  snug_heap *heap = (snug_heap *)memory;
  heap->segment.first = (word)first;
  heap->segment.top = first;
  heap->segment.end = size;
  heap->segment.mask = mask;
  heap->config = config;
  heap->calls = calls;
  return heap;
}

/* Asks the source for `missing` more bytes at the segment's end. */
static SNUG_HOT bool heap_extend(snug_heap *heap, uint32_t missing) {
  if (unlikely(heap->growth != GROWTH_OPEN))
    return false;
#if SNUG_HOSTED
  if (unlikely(!heap->config->grow))
    return heap->calls->source->extend(heap, missing);
#endif
  if (unlikely(missing > max_segment - heap->segment.end)) {
    heap->growth = GROWTH_ENDED;
    return false;
  }
  void *memory = heap->config->grow(heap->config->context, missing);
  if (unlikely(memory != segment_at(&heap->segment, heap->segment.end))) {
    heap->calls->source->scatter(heap, memory, missing);
    return false;
  }
  annotate_hide(memory, missing);
  heap->segment.end += missing;
  return true;
}

#endif
