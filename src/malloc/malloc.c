/* The C library's allocation calls. */
#include "alloc.h"
#include "threads.h"

#include <errno.h>
#include <stdlib.h>

/* Those that not every C library declares. */
void free_sized(void *pointer, size_t size);
void free_aligned_sized(void *pointer, size_t alignment, size_t size);
void *memalign(size_t alignment, size_t size);
void *pvalloc(size_t size);
size_t malloc_usable_size(void *pointer);

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's differ */

EXPORT void *malloc(size_t size) {
  return alloc_block(size);
}

EXPORT void free(void *pointer) {
  free_block(pointer);
}

/* An overflow gives a size that is refused. */
static size_t product(size_t count, size_t size) {
  size_t bytes;
  return __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes;
}

EXPORT void *calloc(size_t count, size_t size) {
  return alloc_zeroed(product(count, size));
}

EXPORT void *realloc(void *pointer, size_t size) {
  if (!pointer)
    return alloc_block(size);
  if (size)
    return alloc_resize(pointer, size);
  free_block(pointer);
  return NULL;
}

EXPORT void *reallocarray(void *pointer, size_t count, size_t size) {
  return realloc(pointer, product(count, size));
}

static bool is_power_of_two(size_t value) {
  return value && !(value & (value - 1));
}

static void *invalid_alignment(void) {
  errno = EINVAL;
  return NULL;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
  return is_power_of_two(alignment) ? alloc_aligned(size, alignment) : invalid_alignment();
}

/* A failure sets errno too: glibc's does, and callers rely on it. */
EXPORT int posix_memalign(void **result, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) || alignment < sizeof(void *))
    return EINVAL;
  void *block = alloc_aligned(size, alignment);
  if (!block)
    return ENOMEM;
  *result = block;
  return 0;
}

/* As in glibc, any alignment is taken, and rounded up. */
EXPORT void *memalign(size_t alignment, size_t size) {
  size_t rounded = ALIGNMENT;
  while (rounded && rounded < alignment)
    rounded *= 2;
  return rounded ? alloc_aligned(size, rounded) : invalid_alignment();
}

EXPORT void *valloc(size_t size) {
  thread_cache();
  return alloc_aligned(size, os_page);
}

EXPORT void *pvalloc(size_t size) {
  thread_cache();
  return alloc_aligned(size > PTRDIFF_MAX ? size : round_up(size, os_page), os_page);
}

EXPORT size_t malloc_usable_size(void *pointer) {
  return pointer ? alloc_usable(pointer) : 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The size is of no use: the checks need the slab map's entry anyway. */
EXPORT void free_sized(void *pointer, size_t size) {
  (void)size;
  free_block(pointer);
}

EXPORT void free_aligned_sized(void *pointer, size_t alignment, size_t size) {
  (void)alignment;
  free_sized(pointer, size);
}

EXPORT SAME_AS(free, cfree);
EXPORT SAME_AS(malloc, __libc_malloc);
EXPORT SAME_AS(free, __libc_free);
EXPORT SAME_AS(calloc, __libc_calloc);
EXPORT SAME_AS(realloc, __libc_realloc);
EXPORT SAME_AS(memalign, __libc_memalign);
EXPORT SAME_AS(valloc, __libc_valloc);
EXPORT SAME_AS(pvalloc, __libc_pvalloc);
