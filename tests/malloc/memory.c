/* Memory goes back to the kernel with no further call, and is not asked for again needlessly. */
#include "churn.h"
#include "process.h"

#include <malloc.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static void **blocks;
static size_t count, least_size, most_size, resident_before;

/* Plans for about `bytes` in blocks of these sizes, and notes what is resident without them. */
static void plan(size_t bytes, size_t least, size_t most) {
  least_size = least;
  most_size = most;
  count = bytes / ((least + most) / 2);
  blocks = outside_heap(count * sizeof *blocks);
  resident_before = resident_bytes();
}

static size_t growth(void) {
  size_t resident = resident_bytes();
  return resident > resident_before ? resident - resident_before : 0;
}

static size_t planned_size(uint64_t *state) {
  return least_size + random_next(state) % (most_size - least_size + 1);
}

static void *allocate_all(void *unused) {
  uint64_t state = 1;
  for (size_t each = 0; each < count; each++) {
    size_t size = planned_size(&state);
    CHECK(blocks[each] = malloc(size));
    memset(blocks[each], 1, size);
  }
  return unused;
}

static void *free_all(void *unused) {
  for (size_t each = 0; each < count; each++)
    free(blocks[each]);
  return unused;
}

static void shuffle(void) {
  uint64_t state = 2;
  for (size_t each = 1; each < count; each++) {
    size_t other = random_next(&state) % (each + 1);
    void *block = blocks[each];
    blocks[each] = blocks[other];
    blocks[other] = block;
  }
}

static sem_t finished;
static void *(*sleepers_job)(void *);

static void *work_and_sleep(void *argument) {
  sleepers_job(argument);
  sem_post(&finished);
  pause();
  return NULL;
}

/* Runs `job` in `threads` threads, which then sleep for good. */
static void leave_to_sleepers(size_t threads, void *(*job)(void *)) {
  sleepers_job = job;
  sem_init(&finished, 0, 0);
  for (size_t each = 0; each < threads; each++)
    start_thread(work_and_sleep, (void *)each);
  for (size_t each = 0; each < threads; each++)
    sem_wait(&finished);
}

SCENARIO(a_gib_of_small_blocks_goes_back) {
  plan(GIB, 256, 256);
  allocate_all(NULL);
  CHECK_AT_MOST(GIB, growth());
  free_all(NULL);
  CHECK_AT_MOST(growth(), KEPT);
}

SCENARIO(a_gib_goes_back_while_its_owner_sleeps) {
  plan(GIB, 256, 256);
  leave_to_sleepers(1, allocate_all);
  free_all(NULL);
  CHECK_AT_MOST(growth(), KEPT);
}

SCENARIO(blocks_go_back_after_their_owner_has_exited) {
  plan(256 * MIB, 16, 2000);
  run_threads(1, allocate_all);
  leave_to_sleepers(1, free_all);
  CHECK_AT_MOST(growth(), KEPT);
}

SCENARIO(resident_memory_follows_the_live_bytes_down) {
  plan(256 * MIB, 16, 8 * KIB);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each++) {
    free(blocks[each]);
    if (each % (count / 16) == 0)
      CHECK_AT_MOST(growth(), KEPT + 2 * heap_stats().live);
  }
}

static void check_shuffled(size_t least, size_t most) {
  plan(256 * MIB, least, most);
  allocate_all(NULL);
  shuffle();
  free_all(NULL);
  CHECK_AT_MOST(growth(), KEPT);
}

SCENARIO(small_blocks_go_back_in_any_order) {
  check_shuffled(16, KIB);
}

SCENARIO(medium_blocks_go_back_in_any_order) {
  check_shuffled(KIB, 32 * KIB);
}

SCENARIO(large_blocks_go_back_in_any_order) {
  check_shuffled(32 * KIB, 8 * MIB);
}

enum { SHARERS = 16 };

static void *free_share(void *number) {
  for (size_t each = (size_t)number; each < count; each += SHARERS)
    free(blocks[each]);
  return NULL;
}

SCENARIO(blocks_go_back_when_many_threads_free_them_and_sleep) {
  plan(256 * MIB, 16, KIB);
  allocate_all(NULL);
  shuffle();
  leave_to_sleepers(SHARERS, free_share);
  CHECK_AT_MOST(growth(), KEPT);
}

static pthread_barrier_t all_allocated;
static size_t sharers;
static bool in_turn;

/* Allocates this thread's share of the plan, and frees it in random order. */
static void *allocate_and_free_share(void *number) {
  size_t share = count / sharers;
  void **own = blocks + (size_t)number * share;
  uint64_t state = (size_t)number;
  for (size_t each = 0; each < share; each++) {
    size_t size = planned_size(&state), other = random_next(&state) % (each + 1);
    own[each] = own[other];
    own[other] = memset(malloc(size), 1, size);
  }
  if (!in_turn)
    pthread_barrier_wait(&all_allocated);
  for (size_t each = 0; each < share; each++)
    free(own[each]);
  return NULL;
}

static void check_sharers(size_t threads) {
  pthread_barrier_init(&all_allocated, NULL, (unsigned)(sharers = threads));
  for (size_t each = 0; each < (in_turn ? threads : 1); each++)
    leave_to_sleepers(in_turn ? 1 : threads, allocate_and_free_share);
  CHECK_AT_MOST(growth(), KEPT + (in_turn ? threads * 200 * KIB : 0));
}

SCENARIO(threads_that_purge_at_once_leave_no_more) {
  plan(400 * MIB, 60 * KIB, 100 * KIB);
  for (int round = 0; round < 4; round++)
    CHECK(passes_in_child(check_sharers, 16));
}

/* How full the caches end depends on the count. */
SCENARIO(scattered_medium_blocks_in_caches_pin_few_pages) {
  for (size_t mib = 150; mib < 162; mib += 3) {
    plan(mib * MIB, 1100, 1100);
    CHECK(passes_in_child(check_sharers, 16));
  }
}

SCENARIO(threads_that_start_in_turn_and_sleep_share_the_allowance) {
  plan(100 * 4 * MIB, 2 * KIB, 32 * KIB);
  in_turn = true;
  check_sharers(100);
  CHECK_AT_MOST(heap_stats().cached, 20 * MIB);
}

/* Each survivor keeps its own page and its slab's first. */
SCENARIO(most_goes_back_around_one_survivor_in_1000) {
  plan(512 * MIB, 256, 256);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each++)
    if (each % 1000)
      free(blocks[each]);
  CHECK_AT_MOST(growth(), KEPT + count / 1000 * (4 * kernel_page()));
}

SCENARIO(what_a_sleeping_thread_allocated_is_reused) {
  plan(128 * MIB, 16, 2000);
  leave_to_sleepers(1, allocate_all);
  size_t once = growth();
  free_all(NULL);
  allocate_all(NULL);
  CHECK_AT_MOST(growth(), once + KEPT);
}

SCENARIO(malloc_trim_returns_the_rest) {
  plan(64 * MIB, 16, 2000);
  allocate_all(NULL);
  free_all(NULL);
  CHECK(malloc_trim(0) == 1);
  CHECK_AT_MOST(growth(), MIB);
  CHECK(malloc_trim(0) == 0);
}

/* Makes a huge page around `block` wherever khugepaged could, under the setting `always`. */
static void collapse(const void *block) {
  enum { COLLAPSE = 25 }; /* from <linux/mman.h> */
  madvise((void *)((uintptr_t)block & ~(2 * MIB - 1)), 2 * MIB, COLLAPSE);
}

SCENARIO(returned_pages_are_not_refilled_to_make_huge_ones) {
  plan(128 * MIB, 256, 256);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each++)
    if (each % 4000)
      free(blocks[each]);
  size_t kept = growth();
  for (size_t each = 0; each < count; each += 4000)
    collapse(blocks[each]);
  CHECK_AT_MOST(growth(), kept + MIB);
}

SCENARIO(a_small_process_gets_no_huge_page) {
  plan(4 * MIB, 16, 2000);
  size_t huge = huge_page_bytes();
  allocate_all(NULL);
  collapse(blocks[count / 2]);
  CHECK_AT_MOST(huge_page_bytes(), huge);
  CHECK_AT_MOST(growth(), 6 * MIB);
}

SCENARIO(a_large_process_works_with_huge_pages_off) {
  CHECK(!prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L));
  check_shuffled(4 * KIB, 8 * KIB);
}

SCENARIO(a_loop_over_large_blocks_needs_no_fresh_pages) {
  for (size_t size = 64 * KIB; size <= 16 * MIB; size *= 4) {
    size_t calls = 0, faults = 0;
    for (int round = 0; round < 25; round++) {
      if (round == 5) {
        calls = kernel_calls();
        faults = page_faults();
      }
      char *block = realloc(malloc(size / 2), size);
      CHECK(block);
      free(memset(block, 1, size));
    }
    CHECK_AT_MOST(kernel_calls() - calls, 2);
    CHECK_AT_MOST(page_faults() - faults, size / kernel_page());
  }
}

/* Frees and allocates 96 MiB beside 128 that stay, and says how much is idle in between. */
static size_t idle_after_swings(size_t pace) {
  kernel_set_pace(pace);
  plan(128 * MIB, 64 * KIB, 64 * KIB);
  allocate_all(NULL);
  plan(96 * MIB, 64 * KIB, 64 * KIB);
  for (int round = 0; round < 3; round++) {
    allocate_all(NULL);
    free_all(NULL);
    if (!round)
      CHECK_AT_MOST(heap_stats().idle, 26 * MIB + heap_stats().live / 2);
  }
  return heap_stats().idle;
}

SCENARIO(a_heap_that_swings_quickly_keeps_its_pages) {
  CHECK_AT_MOST(95 * MIB, idle_after_swings(1));
}

SCENARIO(a_heap_that_swings_slowly_returns_them) {
  CHECK_AT_MOST(idle_after_swings(10000000000), 26 * MIB + 64 * MIB);
}

SCENARIO(growth_after_a_small_purge_is_no_swing) {
  kernel_set_pace(200000000); /* between the times that 2 MiB and 256 MiB are given */
  plan(26 * MIB, 64 * KIB, 64 * KIB);
  allocate_all(NULL);
  free_all(NULL);
  plan(256 * MIB, 64 * KIB, 64 * KIB);
  allocate_all(NULL);
  for (size_t each = 0; each < count / 2; each++)
    free(blocks[each]);
  CHECK_AT_MOST(heap_stats().idle, 26 * MIB + heap_stats().live / 2);
}

SCENARIO(a_heap_that_has_swung_goes_back_all_the_same) {
  kernel_set_pace(1);
  plan(256 * MIB, 16, 64 * KIB);
  for (int round = 0; round < 3; round++) {
    allocate_all(NULL);
    free_all(NULL);
  }
  CHECK_AT_MOST(growth(), KEPT);
}

/* With the clock stopped, no time is earned for purges that can wait. */
SCENARIO(large_holes_go_back_before_the_peak_rises) {
  kernel_set_pace(0);
  plan(128 * MIB, 256 * KIB, 256 * KIB);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each += 2)
    free(blocks[each]);
  for (size_t each = 0; each < 64; each++)
    memset(malloc(MIB), 1, MIB);
  CHECK_AT_MOST(growth(), 128 * MIB + 8 * MIB + 128 * MIB / 4 + 12 * MIB);
}

SCENARIO(an_untouched_calloc_is_not_resident) {
  resident_before = resident_bytes();
  CHECK(calloc(GIB, 1));
  for (int each = 0; each < 128; each++)
    CHECK(calloc(8, MIB));
  CHECK_AT_MOST(growth(), 2 * MIB + 128 * 2 * kernel_page());
}

/* A copy would make the pages resident that the program has not touched. */
SCENARIO(a_buffer_grows_to_a_gib_uncopied_and_shrinks_again) {
  CHECK(!prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L));
  resident_before = resident_bytes();
  char *buffer = NULL;
  for (size_t size = 16; size <= GIB; size += size / 4) {
    CHECK((buffer = realloc(buffer, size)) && malloc(2000));
    buffer[size - 1] = 1;
    CHECK_AT_MOST(growth(), 8 * MIB);
  }
  memset(buffer, 1, 256 * MIB);
  for (size_t size = 128 * MIB; size; size /= 16) {
    CHECK((buffer = realloc(buffer, size)) && is_filled(buffer, size, 1));
    CHECK_AT_MOST(growth(), size + size / 2 + KEPT);
  }
}

SCENARIO(alternate_large_blocks_leave_few_mappings) {
  static void *large[20000];
  size_t mappings = mapping_count();
  for (size_t each = 0; each < COUNT(large); each++)
    CHECK(large[each] = each % 4 < 2 ? malloc(300 * KIB) : realloc(malloc(8), 300 * KIB));
  for (size_t each = 0; each < COUNT(large); each += 2)
    free(large[each]);
  CHECK_AT_MOST(mapping_count() - mappings, 2000);
}

/* Frees a block whose page then goes back, and allocates until its slab is in use again. */
static void free_around_a_purge(size_t times) {
  plan(4 * MIB, 48, 48);
  allocate_all(NULL);
  char *volatile again = blocks[count / 2];
  for (size_t each = 0; each < count; each++)
    if (each % 300 != (count / 2 + 150) % 300)
      free(blocks[each]);
  malloc_trim(0);
  for (size_t each = 0; (uintptr_t)again - (uintptr_t)(blocks[each] = malloc(48)) - 1 >= 1000;)
    CHECK(++each < count);
  if (times == 2)
    free(again);
}

SCENARIO(a_double_free_shows_after_the_page_went_back) {
  CHECK(passes_in_child(free_around_a_purge, 1));
  CHECK(!passes_in_child(free_around_a_purge, 2));
}
