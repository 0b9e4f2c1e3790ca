/* The standard allocation functions, for the ports to a C library. Each defines snug_libc_heap. */
#ifndef SNUG_PORT_LIBC_H
#define SNUG_PORT_LIBC_H

#include "port.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

static void *or_no_memory(void *pointer) {
  if (!pointer)
    errno = ENOMEM;
  return pointer;
}

static bool is_power_of_two(size_t number) {
  return number && !(number & (number - 1));
}

void *malloc(size_t size) {
  return or_no_memory(snug_heap_malloc(snug_libc_heap(), size));
}

void free(void *pointer) {
  snug_heap_free(snug_libc_heap(), pointer);
}

void *calloc(size_t count, size_t size) {
  return or_no_memory(snug_heap_calloc(snug_libc_heap(), count, size));
}

void *realloc(void *pointer, size_t size) {
  void *result = snug_heap_realloc(snug_libc_heap(), pointer, size);
  return size || !pointer ? or_no_memory(result) : result;
}

void *aligned_alloc(size_t alignment, size_t size) {
  if (is_power_of_two(alignment))
    return or_no_memory(snug_heap_aligned_alloc(snug_libc_heap(), alignment, size));
  errno = EINVAL;
  return NULL;
}

int posix_memalign(void **result, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void *))
    return EINVAL;
  void *pointer = snug_heap_aligned_alloc(snug_libc_heap(), alignment, size);
  if (pointer)
    *result = pointer;
  return pointer ? 0 : ENOMEM;
}

void *memalign(size_t alignment, size_t size) {
  return aligned_alloc(alignment, size);
}

size_t malloc_usable_size(void *pointer) {
  return snug_heap_usable_size(snug_libc_heap(), pointer);
}

#endif
