#include "libc_allocator.h"

#include <stdlib.h>

static void *libc_start(const void *settings) {
  (void)settings;
  static char no_state;
  return &no_state;
}

static void *libc_malloc(void *heap, size_t size) {
  (void)heap;
  return malloc(size);
}

static void libc_free(void *heap, void *pointer) {
  (void)heap;
  free(pointer);
}

static void *libc_realloc(void *heap, void *pointer, size_t size) {
  (void)heap;
  return realloc(pointer, size);
}

static void libc_stop(void *heap, void **blocks, size_t slot_count) {
  for (size_t slot = 0; slot < slot_count; slot++)
    libc_free(heap, blocks[slot]);
}

static void libc_run(void *heap, const trace *source, void **blocks) {
  allocator_run(&libc_allocator, heap, source, blocks);
}

const allocator libc_allocator = {.start = libc_start,
                                  .malloc = libc_malloc,
                                  .free = libc_free,
                                  .realloc = libc_realloc,
                                  .stop = libc_stop,
                                  .run = libc_run};
