/* Scenarios that need gigabytes, or many seconds. */
#include "plan.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void need_memory(size_t bytes) {
  if ((size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE) < bytes)
    skip("too little memory");
}

SCENARIO(blocks_over_4_gib) {
  need_memory(7 * GIB);
  size_t size = 4 * GIB + 100;
  char *block = calloc(size, 1);
  CHECK(block && malloc_usable_size(block) >= size && !block[size - 1]);
  block[0] = block[size - 1] = 1;
  CHECK((block = realloc(block, 6 * GIB)) && block[0] && block[size - 1]);
  CHECK(heap_stats().live >= 6 * GIB);
  free(block);
  CHECK_AT_MOST(heap_stats().mapped, KEPT);
}

SCENARIO(over_4_gib_of_small_blocks_in_one_thread) {
  need_memory(7 * GIB);
  struct link {
    struct link *next;
    size_t number;
  } *list = NULL;
  size_t resident = resident_bytes(), links = 0;
  for (; links < 4500 * MIB / 1000; links++) {
    struct link *link = malloc(1000);
    CHECK(link);
    *link = (struct link){list, links};
    list = link;
  }
  for (struct link *next; list; list = next) {
    CHECK(list->number == --links);
    next = list->next;
    free(list);
  }
  CHECK_AT_MOST(resident_bytes(), resident + KEPT);
}

static void *leave_blocks(void *calls) {
  for (size_t call = 0; call < (size_t)calls; call++)
    free(malloc(16 + 40 * call));
  for (size_t size = 32; size <= 128; size *= 2)
    memset(malloc(size), 1, size);
  return NULL;
}

SCENARIO(memory_follows_what_100000_short_threads_leave) {
  size_t resident = resident_bytes();
  for (size_t each = 0; each < 100000; each++)
    join_thread(start_thread(leave_blocks, (void *)(each % 100)));
  size_t live = heap_stats().live;
  CHECK_AT_MOST(100000 * (32 + 64 + 128), live);
  CHECK_AT_MOST(resident_bytes() - resident, live + live / 4 + 2 * MIB);
}

static struct pool pool = {.count = 3000, .most = MIB};

static void *churn_briefly(void *seed) {
  churn(&pool, (size_t)seed, (size_t)seed % 7 * 300 + 10);
  return NULL;
}

static void churn_in_child(size_t seed) {
  join_thread(start_thread(churn_briefly, (void *)seed));
  pool_empty(&pool);
}

static void *start_threads_and_fork(void *number) {
  for (size_t seed = (size_t)number << 16, last = seed + 400; seed < last; seed++) {
    pthread_t thread = start_thread(churn_briefly, (void *)seed);
    if (seed % 16 == 0)
      CHECK(passes_in_child(churn_in_child, seed));
    if (seed % 50 == 0)
      malloc_trim(0);
    (void)heap_stats();
    join_thread(thread);
  }
  return NULL;
}

SCENARIO(soak_with_fork_and_thread_exit) {
  size_t resident = resident_bytes();
  run_threads(4, start_threads_and_fork);
  pool_empty(&pool);
  CHECK_AT_MOST(heap_stats().live, 16 * KIB);
  make_calls(25 * MIB); /* the pool has swung, so its pages are kept for a while */
  CHECK_AT_MOST(resident_bytes(), resident + KEPT);
}

SCENARIO(a_trim_between_many_survivors_leaves_few_mappings) {
  static void *large[20000];
  size_t mappings = mapping_count();
  free(malloc(MIB));
  for (size_t each = 0; each < COUNT(large); each++)
    CHECK((large[each] = malloc(600 * KIB)) && malloc(2000));
  for (size_t each = 0; each < COUNT(large); each++)
    free(large[each]);
  malloc_trim(0);
  CHECK_AT_MOST(mapping_count() - mappings, 4096);
}
