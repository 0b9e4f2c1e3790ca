/* What a port to a C library must give. Exits with 0, or with the line of the check that failed. */
#include <snug/heap.h>

#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))

static size_t live_blocks(void) {
  snug_heap_stats stats = snug_heap_get_stats(snug_libc_heap());
  return stats.allocations - stats.frees;
}

static void check_aligned(void *block, size_t alignment) {
  CHECK(block && (uintptr_t)block % alignment == 0 && malloc_usable_size(block) >= alignment);
  free(block);
}

static void check_allocation(void) {
  size_t before = live_blocks();
  char *copy = strdup("the library's own functions allocate here");
  CHECK(copy && live_blocks() == before + 1);
  copy = realloc(copy, 3000);
  CHECK(copy && strlen(copy) == 41);
  free(copy);
  int *zeros = calloc(100, sizeof *zeros);
  CHECK(zeros && !zeros[0] && !zeros[99]);
  free(zeros);

  void *block = NULL;
  CHECK(posix_memalign(&block, 128, 128) == 0);
  check_aligned(block, 128);
  check_aligned(aligned_alloc(64, 64), 64);
#ifndef __wasm__
  check_aligned(memalign(32, 32), 32);
  free(valloc(1));
  free(pvalloc(1));
#endif
  CHECK(live_blocks() == before);
}

static void check_refusals(void) {
  void *block = NULL;
  errno = 0;
  CHECK(!malloc(SNUG_HEAP_MAX_REQUEST) && errno == ENOMEM);
  CHECK(posix_memalign(&block, 24, 1) == EINVAL && !block);
  CHECK(posix_memalign(&block, 8, SIZE_MAX) == ENOMEM && !block);
}

static void check_statistics(void) {
#ifndef __wasi__
  size_t before = (size_t)mallinfo().uordblks;
  void *block = malloc(1000);
  struct mallinfo info = mallinfo();
  CHECK((size_t)info.uordblks - before - 1000 < 64 && info.arena == info.uordblks + info.fordblks);
  free(block);
  malloc_stats();
#endif
#if !defined(__wasm__) && !defined(__PICOLIBC__)
  CHECK(!malloc_trim(0) && !mallopt(M_TRIM_THRESHOLD, 0));
#endif
}

int main(void) {
  check_allocation();
  check_refusals();
  check_statistics();
#ifdef __wasm__
  for (size_t size = 1; size < 4 << 20; size *= 3)
    CHECK(calloc(1, size));
#endif
  CHECK(!snug_heap_check(snug_libc_heap()).invariant);
  puts("passed");
  exit(0);
}
