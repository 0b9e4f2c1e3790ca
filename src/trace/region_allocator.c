#include "region_allocator.h"

#include "memlib.h"

static void *grow_in_memlib(void *context, size_t bytes) {
  (void)context;
  void *memory = mem_sbrk((intptr_t)bytes);
  return memory == (void *)-1 ? NULL : memory;
}

static void *start(const void *config) {
  return snug_heap_init(NULL, 0, config);
}

static void *heap_malloc(void *heap, size_t size) {
  return snug_heap_malloc(heap, size);
}

static void heap_free(void *heap, void *pointer) {
  snug_heap_free(heap, pointer);
}

static void *heap_realloc(void *heap, void *pointer, size_t size) {
  return snug_heap_realloc(heap, pointer, size);
}

static void *heap_calloc(void *heap, size_t size) {
  return snug_heap_calloc(heap, 1, size);
}

static void *heap_aligned_alloc(void *heap, size_t alignment, size_t size) {
  return snug_heap_aligned_alloc(heap, alignment, size);
}

static void run(void *heap, const trace *source, void **blocks);

static const allocator region_heap = {.start = start,
                                      .malloc = heap_malloc,
                                      .free = heap_free,
                                      .realloc = heap_realloc,
                                      .calloc = heap_calloc,
                                      .aligned_alloc = heap_aligned_alloc,
                                      .run = run};

static void run(void *heap, const trace *source, void **blocks) {
  allocator_run(&region_heap, heap, source, blocks);
}

allocator region_allocator(snug_heap_config *config) {
  config->grow = grow_in_memlib;
  allocator subject = region_heap;
  subject.settings = config;
  return subject;
}
