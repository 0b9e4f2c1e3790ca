/* What the general calls know of a created heap, which src/os/heap makes of the system's pages.
 *
 * Beside its segments such a heap has direct blocks: large ones, each in a mapping of its own.
 * The first segment's counts include them.
 *
 *   | struct direct | padding | payload ... |
 *
 * In a build that is not hosted there is no pager, and the compiler drops all that needs one. */
#ifndef SNUG_PAGER_H
#define SNUG_PAGER_H

#include "control.h"

/* A request of this size is direct unless a segment has room for it. Less: more blocks go back
 * when they are freed and grow without a copy, for more system calls and a longer list. */
enum { DIRECT_BYTES = 32 << 20 };

struct direct {
  struct direct *next;
  char *payload;
  size_t size; /* of the mapping */
};

/* What `config` points to in such a heap. */
struct paged_config {
  snug_heap_config config;
  struct direct *directs;
  size_t direct_bytes;
};

/* The caller holds the lock. */
struct heap_pager {
  /* A direct block full of zeros, or NULL. */
  void *(*alloc)(snug_heap *heap, size_t size, size_t alignment);
  /* Returns where the block is now, or NULL. One that moves keeps its place in a page. */
  void *(*resize)(snug_heap *heap, void *pointer, size_t size);
  void (*release)(snug_heap *heap, void *pointer);
  size_t (*trim)(snug_heap *heap, size_t keep);
};

/* NULL in any other heap. */
static SNUG_TINY const struct heap_pager *heap_pager(const snug_heap *heap) {
#if SNUG_HOSTED
  return heap->calls->source ? heap->calls->source->pager : NULL;
#else
  (void)heap;
  return NULL;
#endif
}

static SNUG_TINY struct paged_config *paged_of(const snug_heap *heap) {
  return (struct paged_config *)heap->config;
}

static SNUG_TINY struct direct *heap_directs(const snug_heap *heap) {
  return heap_pager(heap) ? paged_of(heap)->directs : NULL;
}

static SNUG_TINY size_t heap_direct_bytes(const snug_heap *heap) {
  return heap_pager(heap) ? paged_of(heap)->direct_bytes : 0;
}

static SNUG_TINY size_t direct_usable(const struct direct *direct) {
  return direct->size - (size_t)(direct->payload - (const char *)direct);
}

/* The direct block whose payload this is, or NULL. */
static SNUG_TINY struct direct *direct_find(const snug_heap *heap, const void *pointer) {
  struct direct *direct = heap_directs(heap);
  while (direct && direct->payload != pointer)
    direct = direct->next;
  return direct;
}

#endif
