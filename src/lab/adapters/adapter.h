/* The malloc lab's calls on a region heap that grows in memlib: what the three
 * generations of driver have in common. The includer defines ALIGNMENT. */
#include "memlib.h"
#include "mm.h"

#include <limits.h>
#include <snug/heap.h>

#ifndef MM_STRATEGY
#define MM_STRATEGY NULL
#endif
#ifndef MM_SETTINGS
#define MM_SETTINGS 0
#endif

static snug_heap *mm_heap;

static void *mm_grow(void *context, size_t bytes) {
  (void)context;
  void *memory = bytes <= INT_MAX ? mem_sbrk((int)bytes) : NULL;
  return memory == (void *)-1 ? NULL : memory;
}

static bool mm_start(void) {
  static const snug_heap_config config = {
      .alignment = ALIGNMENT, .strategy = MM_STRATEGY, .settings = MM_SETTINGS, .grow = mm_grow};
  mm_heap = snug_heap_init(NULL, 0, &config);
  return mm_heap;
}

void *mm_malloc(size_t size) {
  return snug_heap_malloc(mm_heap, size);
}

void mm_free(void *pointer) {
  snug_heap_free(mm_heap, pointer);
}

void *mm_realloc(void *pointer, size_t size) {
  return snug_heap_realloc(mm_heap, pointer, size);
}

/* The later two drivers define this, and ask for two more calls. */
#ifdef DRIVER
void *mm_calloc(size_t count, size_t size) {
  return snug_heap_calloc(mm_heap, count, size);
}

static inline bool mm_is_sound(void) {
  snug_heap_fault fault = snug_heap_check(mm_heap);
  if (fault.invariant)
    fprintf(stderr, "broken at %p: %s\n", fault.where, fault.invariant);
  return !fault.invariant;
}
#endif
