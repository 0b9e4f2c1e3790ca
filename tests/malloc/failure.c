/* When the kernel refuses, a call gives NULL and ENOMEM or carries on, and the heap stays whole. */
#include "churn.h"
#include "kernel.h"
#include "process.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static struct pool pool = {.count = 40, .most = 256 * KIB, .may_fail = true};

/* Reaches every place at which the allocator calls the kernel. Gives how many of its requests,
 * outside the churn, were refused. */
static size_t use_every_call(void) {
  void *blocks[14];
  size_t refused = 0;
  churn(&pool, 1, 150);
  char *buffer = NULL;
  for (size_t size = 200 * KIB; size < 900 * MIB; size *= 8) {
    char *larger = realloc(buffer, size);
    CHECK(larger ? !buffer || *larger == 7 : errno == ENOMEM);
    if (larger)
      *(buffer = larger) = 7;
    refused += !larger;
  }
  free(buffer);
  free(aligned_alloc(GIB, 1));
  free(malloc(10 * MIB));
  for (size_t each = 0; each < COUNT(blocks); each++) {
    blocks[each] = each < 6 ? malloc(10 * MIB) : aligned_alloc(4 * KIB, 20 * KIB);
    CHECK(blocks[each] || errno == ENOMEM);
    refused += !blocks[each];
  }
  for (size_t each = 0; each < COUNT(blocks); each++)
    free(blocks[each]);
  CHECK_AT_MOST(heap_stats().resident, heap_stats().mapped);
  malloc_trim(0);
  return refused;
}

static size_t failures_in_a_row, *failures_seen;

static void fail_after(size_t passing) {
  size_t live = heap_stats().live;
  kernel_fail(ANY_CALL, passing, failures_in_a_row);
  size_t refused = use_every_call() + pool.refused;
  *failures_seen = kernel_failures();
  /* A request is tried again after a failure, so it takes several to refuse one. */
  CHECK_AT_MOST(2 * refused, *failures_seen);
  kernel_fail(0, 0, 0);
  pool.may_fail = false;
  churn(&pool, 2, 150);
  pool_empty(&pool);
  CHECK(heap_stats().live == live);
}

static void fail_each_call_in_turn(size_t in_a_row) {
  failures_in_a_row = in_a_row;
  failures_seen =
      mmap(NULL, sizeof(size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(failures_seen != MAP_FAILED);
  size_t passing = 0;
  do
    CHECK(passes_in_child(fail_after, passing++));
  while (*failures_seen);
  CHECK_AT_MOST(20, passing);
}

SCENARIO(each_system_call_fails_in_turn) {
  fail_each_call_in_turn(1);
}

SCENARIO(all_system_calls_fail_from_each_in_turn) {
  fail_each_call_in_turn(SIZE_MAX);
}

static void churn_without(size_t kind) {
  pool.count = 300;
  pool.most = 2 * MIB;
  churn(&pool, 3, 500);
  kernel_fail((unsigned)kind, 0, SIZE_MAX);
  pool.may_fail = kind == MMAP;
  for (uint64_t round = 0; round < 2; round++) {
    churn(&pool, round, 1000);
    CHECK(!use_every_call() || kind == MMAP);
    pool_empty(&pool);
  }
  CHECK(kernel_failures() && !pool.refused == (kind != MMAP));
}

SCENARIO(one_kind_of_system_call_always_fails) {
  for (size_t kind = 1; kind < ANY_CALL; kind *= 2)
    CHECK(passes_in_child(churn_without, kind));
}

SCENARIO(thousands_of_direct_blocks_without_mremap) {
  size_t live = heap_stats().live;
  static void *blocks[5000];
  kernel_fail(MREMAP, 0, SIZE_MAX);
  for (size_t each = 0; each < COUNT(blocks); each++)
    CHECK(blocks[each] = aligned_alloc(512 * MIB, 1));
  CHECK(heap_stats().direct_blocks == COUNT(blocks));
  for (size_t each = 0; each < COUNT(blocks); each++)
    free(blocks[each]);
  CHECK(heap_stats().live == live);
}

static void check_calloc_after_trim(size_t size) {
  for (int round = 0; round < 3; round++) {
    char *block = calloc(size, 1);
    CHECK(block && is_filled(block, size, 0) && malloc(5000));
    free(memset(block, 0xff, size));
    malloc_trim(0);
  }
}

SCENARIO(calloc_gives_zeros_after_mlockall) {
  if (mlockall(MCL_FUTURE))
    skip("memory cannot be locked");
  check_calloc_after_trim(MIB);
}

SCENARIO(calloc_gives_zeros_where_madvise_does_nothing) {
  kernel_ignore_advice();
  check_calloc_after_trim(MIB);
}

/* Allocates blocks of `size` until that fails, frees them, and gives their total. */
static size_t exhaust(size_t size) {
  void *list = NULL;
  size_t total = 0;
  for (void **block; (block = malloc(size)); list = block) {
    *block = list;
    total += size;
  }
  CHECK(errno == ENOMEM);
  for (void *next; list; list = next) {
    next = *(void **)list;
    free(list);
  }
  return total;
}

static void check_address_limit(size_t limit, size_t least_size) {
  CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}));
  for (size_t size = least_size; size <= limit / 16; size *= 16)
    CHECK_AT_MOST(limit / 4 * 3, exhaust(size));
  free(malloc(1));
  void *most = malloc(limit / 4 * 3);
  CHECK(most);
  free(most);
}

SCENARIO(most_of_64_mib_of_address_space_can_be_used) {
  check_address_limit(64 * MIB, 64);
}

SCENARIO(most_of_a_gib_of_address_space_can_be_used) {
  check_address_limit(GIB, 64 * KIB);
}

/* The first round's blocks are direct, and the second's are in the heap. */
SCENARIO(address_space_below_a_survivor_serves_a_large_block) {
  static void *blocks[700];
  /* To fake large pages, a growing block is mapped twice for a moment. */
  int rounds = page_size() == (size_t)getpagesize() ? 3 : 2;
  CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){GIB, GIB}));
  for (int round = 0; round < rounds; round++) {
    for (size_t each = 0; each < COUNT(blocks); each++)
      CHECK(blocks[each] = malloc(MIB));
    CHECK(malloc(MIB));
    for (size_t each = 0; each < COUNT(blocks); each++)
      free(blocks[each]);
    void *large = round == 2 ? realloc(malloc(100 * MIB), 600 * MIB) : malloc(600 * MIB);
    CHECK(large);
    free(large);
  }
}

static void *exhaust_in_thread(void *size) {
  return (void *)exhaust((size_t)size);
}

SCENARIO(address_space_that_one_thread_has_freed_serves_another) {
  CHECK(!setrlimit(RLIMIT_AS, &(struct rlimit){GIB, GIB}));
  exhaust(64 * KIB);
  malloc_trim(0);
  CHECK_AT_MOST(GIB / 4 * 3, (size_t)join_thread(start_thread(exhaust_in_thread, (void *)70000)));
  CHECK_AT_MOST(GIB / 4 * 3, exhaust(64 * KIB));
}

/* A mapping of the program's lies just above the heap, where that would have grown. */
SCENARIO(the_heap_grows_past_a_foreign_mapping) {
  void *block = malloc(1);
  uintptr_t above = ((uintptr_t)block + 16 * MIB) & ~(MIB - 1);
  char *foreign =
      mmap((void *)above, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(foreign == (char *)above);
  memset(foreign, 9, MIB);
  pool = (struct pool){.count = 300, .least = 64 * KIB, .most = MIB};
  churn(&pool, 4, 2000);
  pool_empty(&pool);
  malloc_trim(0);
  CHECK(is_filled(foreign, MIB, 9));
}
