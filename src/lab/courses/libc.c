/* A library that replaces the C library's malloc. Its mmap, munmap, sbrk and brk are served from
 * memlib, so that the heap's size is the most address space that it has needed. */
#include "mm_adapter.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* With enough pages for a heap of 4 GiB. */
enum { PAGE = 4096, MAX_PAGES = 1 << 20 };

const int mm_needs_reloading = 1;

static bool is_unmapped[MAX_PAGES];
static char *program_break, *break_limit;

/* The probes are for the solution. */
#define UNPROBED __attribute__((no_sanitize("kernel-address")))

static size_t pages_in(size_t bytes) {
  return bytes / PAGE + (bytes % PAGE != 0);
}

/* The first page of the lowest unmapped run that is long enough, or that ends with the heap. */
UNPROBED static size_t find_pages(size_t count) {
  size_t start = 0, end = pages_in(mem_heapsize());
  for (size_t page = 0; page < end && page - start < count; page++)
    if (!is_unmapped[page])
      start = page + 1;
  return start;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
UNPROBED void *mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset) {
  (void)hint, (void)protection, (void)file, (void)offset;
  size_t count = pages_in(size), first = find_pages(count), end = (first + count) * PAGE;
  if (!size || size > INT32_MAX - PAGE || first + count > MAX_PAGES || flags & MAP_FIXED ||
      (end > mem_heapsize() && mem_sbrk((int)(end - mem_heapsize())) == (void *)-1)) {
    errno = ENOMEM;
    return MAP_FAILED;
  }
  memset(is_unmapped + first, false, count);
  return memset((char *)mem_heap_lo() + first * PAGE, 0, count * PAGE);
}

UNPROBED int munmap(void *start, size_t size) {
  size_t offset = (uintptr_t)start - (uintptr_t)mem_heap_lo();
  if (offset % PAGE || offset > mem_heapsize() || size > mem_heapsize() - offset) {
    errno = EINVAL;
    return -1;
  }
  memset(is_unmapped + offset / PAGE, true, pages_in(size));
  return 0;
}

/* If mmap has taken the memory above the break, the break moves past that. */
UNPROBED void *sbrk(intptr_t increment) {
  char *top = (char *)mem_heap_lo() + mem_heapsize();
  if (!program_break || (increment > break_limit - program_break && break_limit != top))
    program_break = break_limit = top;
  intptr_t lack = increment - (break_limit - program_break);
  if (lack > INT32_MAX || (lack > 0 && mem_sbrk((int)lack) == (void *)-1))
    return (void *)-1;
  break_limit += lack > 0 ? lack : 0;
  program_break += increment;
  return program_break - increment;
}

int brk(void *end) {
  return sbrk((char *)end - (char *)sbrk(0)) == (void *)-1 ? -1 : 0;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

int mm_init(void) {
  return 0;
}

void *mm_realloc(void *pointer, size_t size) {
  return realloc(pointer, size);
}

void mm_free(void *pointer) {
  free(pointer);
}

void *mm_malloc(size_t size) {
  return malloc(size);
}
