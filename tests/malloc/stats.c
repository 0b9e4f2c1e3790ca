/* The statistics are true, and the limit holds. */
#include "churn.h"
#include "process.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static struct pool pool = {.count = 500, .most = 2 * MIB};

static void *churn_some(void *seed) {
  churn(&pool, (size_t)seed, 1000);
  return NULL;
}

SCENARIO(live_bytes_are_those_that_the_program_holds) {
  run_threads(2, churn_some);
  pool_empty(&pool);
  size_t before = heap_stats().live;
  for (size_t round = 0; round < 3; round++) {
    run_threads(2, churn_some);
    churn_some((void *)(round + 2));
    size_t held = before;
    for (size_t each = 0; each < pool.count; each++)
      held += (pool.slots[each].block.size + 15) / 16 * 16; /* with its tag, if any */
    snug_malloc_stats stats = heap_stats();
    CHECK(stats.live == held && stats.peak >= held);
    CHECK_AT_MOST(stats.live + stats.cached + stats.idle, stats.mapped);
  }
}

static void check_class(size_t index) {
  static void *blocks[300];
  size_t size = 16 * (index + 1), live = heap_stats().classes[index].live;
  for (size_t each = 0; each < COUNT(blocks); each++)
    blocks[each] = malloc(size - each % 16);
  for (size_t each = 0; each < COUNT(blocks); each += 3)
    free(blocks[each]);
  snug_malloc_class class = heap_stats().classes[index];
  CHECK(class.size == size && class.live == live + 200 && class.cached + class.free >= 100);
}

/* Each on a fresh heap, since the space that one class leaves would serve the next. */
SCENARIO(each_class_counts_its_blocks) {
  for (size_t index = 0; index < SNUG_MALLOC_CLASSES; index++)
    CHECK(passes_in_child(check_class, index));
}

SCENARIO(resident_bytes_are_the_kernels) {
  memset(&pool.slots, 0, sizeof pool.slots);
  size_t outside = resident_bytes() - heap_stats().resident;
  for (size_t size = 16; size <= 64 * MIB; size *= 2)
    memset(malloc(2 * size), 1, size);
  snug_malloc_stats stats = heap_stats();
  CHECK_AT_MOST(stats.resident + outside + MIB - resident_bytes(), 2 * MIB);
  CHECK_AT_MOST(256 * MIB - 32, stats.mapped);
}

SCENARIO(the_peak_outlasts_the_blocks) {
  static void *blocks[10000];
  for (size_t each = 0; each < COUNT(blocks); each++)
    blocks[each] = malloc(4000);
  for (size_t each = 0; each < COUNT(blocks); each++)
    free(blocks[each]);
  CHECK_AT_MOST(heap_stats().peak + MIB - COUNT(blocks) * 4000, 2 * MIB);
}

SCENARIO(huge_blocks_are_direct) {
  void *block = malloc(GIB);
  snug_malloc_stats stats = heap_stats();
  CHECK(stats.direct == GIB && stats.direct_blocks == 1);
  free(block);
  stats = heap_stats();
  CHECK(!stats.direct && !stats.direct_blocks);
}

enum { LIMIT = 32 << 20 };

static void *fill_to_limit(void *size) {
  while (malloc((size_t)size + 1))
    ;
  CHECK(errno == ENOMEM);
  return NULL;
}

static void check_limit(size_t size) {
  snug_malloc_set_limit(LIMIT);
  fill_to_limit((void *)size);
  snug_malloc_stats stats = heap_stats();
  CHECK(stats.limit == LIMIT && stats.live <= LIMIT && stats.live >= LIMIT / 10 * 9);
  snug_malloc_set_limit(0);
  CHECK(malloc(LIMIT));
}

SCENARIO(requests_fail_at_the_limit_and_not_long_before) {
  for (size_t size = 60; size < 2 * MIB; size *= 8)
    CHECK(passes_in_child(check_limit, size));
}

static void *fill_with_own_size(void *number) {
  return fill_to_limit((void *)(100 + 3000 * (size_t)number));
}

SCENARIO(the_limit_holds_among_threads) {
  snug_malloc_set_limit(LIMIT);
  run_threads(8, fill_with_own_size);
  CHECK_AT_MOST(heap_stats().live, LIMIT + 8 * 32 * KIB);
}

SCENARIO(the_limit_holds_for_every_call) {
  void *small = malloc(8), *medium = malloc(8 * KIB), *large = realloc(malloc(8), MIB);
  snug_malloc_set_limit(LIMIT);
  CHECK(!calloc(LIMIT, 1) && !aligned_alloc(4096, LIMIT) && !aligned_alloc(GIB, LIMIT));
  CHECK(!realloc(small, LIMIT) && !realloc(medium, LIMIT) && !realloc(large, LIMIT));
  for (int round = 0; round < 100; round++) {
    void *block = malloc(LIMIT / 4 * 3);
    CHECK(block);
    free(block);
  }
}

SCENARIO(over_the_limit_a_block_can_still_shrink) {
  char *block = memset(malloc(MIB), 3, MIB);
  snug_malloc_set_limit(1);
  for (size_t size = MIB; size; size /= 8)
    CHECK((block = realloc(block, size)) && is_filled(block, size, 3));
}

#ifdef __GLIBC__
#include <limits.h>
#include <stdio.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

SCENARIO(mallinfo_agrees_and_saturates) {
  CHECK(malloc(100) && malloc(100 * KIB) && malloc(GIB) && malloc(GIB));
  snug_malloc_stats stats = heap_stats();
  struct mallinfo2 wide = mallinfo2();
  CHECK(wide.uordblks + wide.hblkhd == stats.live && wide.hblks == 2);
  CHECK(wide.arena + wide.hblkhd == stats.mapped && wide.uordblks + wide.fordblks == wide.arena);
  struct mallinfo narrow = mallinfo();
  CHECK((size_t)narrow.uordblks == wide.uordblks && narrow.hblkhd == INT_MAX);
}

SCENARIO(mallopt_accepts_glibcs_parameters) {
  CHECK(mallopt(M_ARENA_MAX, 1) == 1 && mallopt(M_MMAP_THRESHOLD, 4096) == 1);
}

SCENARIO(malloc_info_writes_xml_to_a_stream_that_allocates) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  CHECK(malloc(1000) && malloc(GIB));
  CHECK(malloc_info(1, stream) == -1 && errno == EINVAL);
  CHECK(!malloc_info(0, stream) && !fclose(stream));
  CHECK(strstr(text, "<malloc version=") == text && !strcmp(text + size - 10, "</malloc>\n"));
  CHECK(strstr(text, "<class size=\"1008\" live=\"1\""));
  CHECK(strstr(text, "<total type=\"mmap\" count=\"1\" size=\"1073741824\"/>"));
}
#endif

SCENARIO(sizes_that_are_no_longer_used_leave_the_quick_lists) {
  static void *blocks[200];
  for (size_t each = 0; each < COUNT(blocks); each++)
    blocks[each] = malloc(24000 + each % 4 * 2500);
  for (size_t each = 0; each < COUNT(blocks); each++)
    free(blocks[each]);
  CHECK_AT_MOST(4 * MIB, heap_stats().cached);
  for (size_t round = 0; round < 4 * MIB; round++)
    free(malloc(64));
  CHECK_AT_MOST(heap_stats().cached, 64 * KIB);
}
