/* The C calls, at their edges. */
#include "churn.h"
#include "process.h"

#include <dirent.h>
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* Those that not every C library declares. */
void free_sized(void *pointer, size_t size);
void free_aligned_sized(void *pointer, size_t alignment, size_t size);
void cfree(void *pointer);
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *pointer, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_valloc(size_t size);
void *__libc_pvalloc(size_t size);
void __libc_free(void *pointer);
#ifndef __GLIBC__
void *pvalloc(size_t size);
#endif

#define FAILS_WITH(error, call) (errno = 0, !(call) && errno == (error))

static const size_t sizes[] = {1, 100, KIB, 5000, 100 * KIB, 3 * MIB, 300 * MIB};

static bool is_aligned(const void *block, size_t alignment) {
  return block && (uintptr_t)block % alignment == 0;
}

SCENARIO(every_size_is_aligned_and_wastes_little) {
  for (size_t size = 0; size < 70000; size++) {
    void *block = malloc(size);
    CHECK(is_aligned(block, 16));
    CHECK_AT_MOST(malloc_usable_size(block) - size, size / 4 + 32);
    free(block);
  }
}

SCENARIO(no_bytes_give_a_unique_pointer) {
  void *blocks[] = {malloc(0),    malloc(0),        calloc(0, 8),
                    calloc(8, 0), realloc(NULL, 0), aligned_alloc(64, 0),
                    valloc(0),    pvalloc(0)};
  for (size_t each = 0; each < COUNT(blocks); each++) {
    CHECK(is_aligned(blocks[each], 16));
    for (size_t other = 0; other < each; other++)
      CHECK(blocks[each] != blocks[other]);
  }
  for (size_t each = 0; each < COUNT(blocks); each++)
    free(blocks[each]);
}

SCENARIO(null_is_no_block) {
  free(NULL);
  free_sized(NULL, 8);
  free_aligned_sized(NULL, 64, 64);
  CHECK(!malloc_usable_size(NULL));
}

SCENARIO(every_way_to_free_frees) {
  size_t live = heap_stats().live;
  for (size_t each = 0; each < COUNT(sizes); each++) {
    size_t size = sizes[each];
    CHECK(!realloc(malloc(size), 0));
    CHECK(!reallocarray(malloc(size), 0, 8));
    cfree(malloc(size));
    free_sized(malloc(size), size);
    free_aligned_sized(aligned_alloc(256, size), 256, size);
    free(__libc_realloc(__libc_malloc(size), 2 * size));
    __libc_free(__libc_calloc(1, size));
    free(__libc_memalign(64, size));
    free(__libc_valloc(size));
    free(__libc_pvalloc(size));
    CHECK(heap_stats().live == live);
  }
}

static void check_refused(size_t size) {
  void *result = &result;
  CHECK(FAILS_WITH(ENOMEM, malloc(size)));
  CHECK(FAILS_WITH(ENOMEM, calloc(1, size)));
  CHECK(FAILS_WITH(ENOMEM, realloc(NULL, size)));
  CHECK(FAILS_WITH(ENOMEM, valloc(size)));
  CHECK(FAILS_WITH(ENOMEM, pvalloc(size)));
  for (size_t alignment = 8; alignment; alignment <<= 5) {
    CHECK(FAILS_WITH(ENOMEM, aligned_alloc(alignment, size)));
    CHECK(FAILS_WITH(ENOMEM, memalign(alignment, size)));
    errno = 0;
    CHECK(posix_memalign(&result, alignment, size) == ENOMEM);
    CHECK(result == &result && errno == ENOMEM);
  }
}

SCENARIO(impossible_sizes_are_refused_and_cost_no_free_pages) {
  free(memset(malloc(100 * KIB), 1, 100 * KIB));
  size_t resident = heap_stats().resident;
  for (size_t less = 0; less < 70000; less += less / 2 + 1) {
    check_refused(SIZE_MAX - less);
    check_refused((size_t)PTRDIFF_MAX + 1 + less);
    check_refused(PTRDIFF_MAX - less);
  }
  CHECK_AT_MOST(resident, heap_stats().resident);
}

SCENARIO(products_that_overflow_are_refused) {
  volatile size_t factors[][2] = {
      {SIZE_MAX, SIZE_MAX}, {4 * GIB, 4 * GIB}, {SIZE_MAX / 2 + 2, 2}, {16, SIZE_MAX / 16 + 2}};
  for (size_t each = 0; each < COUNT(factors); each++) {
    CHECK(FAILS_WITH(ENOMEM, calloc(factors[each][0], factors[each][1])));
    CHECK(FAILS_WITH(ENOMEM, reallocarray(NULL, factors[each][0], factors[each][1])));
  }
}

SCENARIO(a_failed_realloc_leaves_the_block_whole) {
  volatile size_t impossible[] = {SIZE_MAX, SIZE_MAX - 20, PTRDIFF_MAX, (size_t)1 << 48};
  for (size_t each = 0; each < COUNT(sizes); each++) {
    size_t written = sizes[each] < MIB ? sizes[each] : MIB;
    void *block = malloc(sizes[each]);
    CHECK(block);
    memset(block, 7, written);
    for (size_t size = 0; size < COUNT(impossible); size++)
      CHECK(FAILS_WITH(ENOMEM, realloc(block, impossible[size])));
    CHECK(is_filled(block, written, 7) && malloc_usable_size(block) >= sizes[each]);
    free(block);
  }
}

SCENARIO(alignments_from_8_bytes_to_1_gib) {
  for (size_t alignment = 8; alignment <= GIB; alignment *= 2)
    for (size_t each = 0; each < COUNT(sizes); each++) {
      size_t size = sizes[each];
      void *blocks[3] = {aligned_alloc(alignment, size), memalign(alignment, size)};
      CHECK(!posix_memalign(&blocks[2], alignment, size));
      for (size_t way = 0; way < COUNT(blocks); way++) {
        CHECK(is_aligned(blocks[way], alignment) && malloc_usable_size(blocks[way]) >= size);
        ((char *)blocks[way])[0] = ((char *)blocks[way])[size - 1] = 1;
        free(blocks[way]);
      }
    }
}

SCENARIO(a_cached_block_serves_an_aligned_request_only_if_it_is_aligned) {
  for (size_t each = 0; each < 2000; each++) {
    size_t alignment = (size_t)32 << each % 8;
    CHECK(malloc(2000));
    free(malloc(4 * KIB));
    void *block = aligned_alloc(alignment, 4 * KIB);
    CHECK(block && (uintptr_t)block % alignment == 0);
  }
}

SCENARIO(realloc_keeps_every_byte_between_small_sizes) {
  for (size_t from = 1; from <= 160; from++)
    for (size_t to = 1; to <= 160; to++) {
      unsigned char *block = malloc(from);
      for (size_t at = 0; at < from; at++)
        block[at] = (unsigned char)(at + to);
      CHECK(block = realloc(block, to));
      for (size_t at = 0; at < from && at < to; at++)
        CHECK(block[at] == (unsigned char)(at + to));
      free(block);
    }
}

SCENARIO(wrong_alignments) {
  volatile size_t wrong[] = {0, 3, 24, 4097, SIZE_MAX};
  void *block = NULL;
  for (size_t each = 0; each < COUNT(wrong); each++) {
    CHECK(FAILS_WITH(EINVAL, aligned_alloc(wrong[each], 8)));
    CHECK(posix_memalign(&block, wrong[each], 8) == EINVAL);
  }
  CHECK(posix_memalign(&block, 4, 8) == EINVAL && !block);
  CHECK(is_aligned(memalign(wrong[0], 8), 16));
  CHECK(is_aligned(memalign(wrong[3], 8), 8192));
  CHECK(FAILS_WITH(EINVAL, memalign(wrong[4], 8)));
}

SCENARIO(valloc_and_pvalloc_use_the_kernels_page) {
  size_t page = page_size();
  CHECK(is_aligned(valloc(1), page));
  void *block = pvalloc(page + 1);
  CHECK(is_aligned(block, page) && malloc_usable_size(block) >= 2 * page);
}

SCENARIO(the_c_librarys_own_blocks_are_ours) {
  size_t live = heap_stats().live;
  char *copy = strdup("text");
  CHECK(heap_stats().live == live + malloc_usable_size(copy));
  free(copy);
}

static size_t thread_count(void) {
  size_t count = 0;
  DIR *tasks = opendir("/proc/self/task");
  CHECK(tasks);
  for (struct dirent *task; (task = readdir(tasks));)
    count += *task->d_name != '.';
  closedir(tasks);
  return count;
}

SCENARIO(no_thread_and_no_signal_handler) {
  static struct pool pool = {.count = 100, .most = 4 * MIB};
  size_t threads = thread_count();
  churn(&pool, 1, 2000);
  CHECK(thread_count() == threads);
  for (int number = 1; number < 32; number++) {
    struct sigaction action;
    CHECK(!sigaction(number, NULL, &action));
    CHECK(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
  }
}
