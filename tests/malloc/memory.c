/* Memory goes back to the kernel with no further call. */
#include "plan.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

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

/* Each survivor keeps its own page, its slab's first, and one of the bitmaps. */
SCENARIO(most_goes_back_around_one_survivor_in_1000) {
  plan(512 * MIB, 256, 256);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each++)
    if (each % 1000)
      free(blocks[each]);
  CHECK_AT_MOST(growth(), KEPT + count / 1000 * (4 * page_size()));
}

SCENARIO(most_goes_back_around_survivors_that_lie_together) {
  plan(256 * MIB, 64, 64);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each++)
    if (each % 2000 >= 20)
      free(blocks[each]);
  CHECK_AT_MOST(growth(), KEPT + count / 2000 * (4 * page_size()));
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
  CHECK(!prctl(PR_SET_THP_DISABLE, 0L, 0L, 0L, 0L));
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

static void swing(size_t bytes, size_t size, int rounds) {
  plan(bytes, size, size);
  while (rounds--) {
    allocate_all(NULL);
    free_all(NULL);
  }
}

static void check_swing_is_forgotten(size_t size) {
  make_calls(100);
  size_t resident = resident_bytes();
  swing(128 * MIB, size, 3);
  CHECK_AT_MOST(resident + 100 * MIB, resident_bytes());
  make_calls(25 * MIB);
  CHECK_AT_MOST(resident_bytes(), resident + KEPT);
}

SCENARIO(pages_kept_for_a_swing_go_back_as_the_calls_go_on) {
  for (size_t size = 256; size <= MIB; size *= 64)
    CHECK(passes_in_child(check_swing_is_forgotten, size));
}

static void *swing_with_one_size(void *unused) {
  swing(128 * MIB, 4000, 3);
  return unused;
}

SCENARIO(so_do_those_of_a_thread_that_sleeps) {
  make_calls(100);
  size_t resident = resident_bytes();
  leave_to_sleepers(1, swing_with_one_size);
  CHECK_AT_MOST(resident + 100 * MIB, resident_bytes());
  make_calls(25 * MIB);
  CHECK_AT_MOST(resident_bytes(), resident + KEPT);
}

SCENARIO(also_if_the_thread_last_freed_at_random_and_goes_on_with_larger_blocks) {
  plan(128 * MIB, 256, 256);
  for (int round = 0; round < 3; round++) {
    allocate_all(NULL);
    shuffle();
    free_all(NULL);
  }
  CHECK_AT_MOST(100 * MIB, growth());
  for (size_t call = 0; call < 4 * MIB; call++)
    free(malloc(4000));
  CHECK_AT_MOST(growth(), KEPT);
}

SCENARIO(and_so_does_a_huge_block_that_recurred) {
  note_resident();
  for (int round = 0; round < 3; round++)
    free(memset(malloc(64 * MIB), 1, 64 * MIB));
  CHECK_AT_MOST(64 * MIB, growth());
  make_calls(5 * MIB);
  CHECK_AT_MOST(growth(), MIB);
}

SCENARIO(a_second_swing_long_after_the_first_is_not_kept) {
  swing(128 * MIB, 4000, 1);
  make_calls(20 * MIB);
  allocate_all(NULL);
  free_all(NULL);
  CHECK_AT_MOST(growth(), KEPT);
}

static void check_holes_go_back(size_t size) {
  plan(128 * MIB, 100 * KIB, 100 * KIB);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each += 2)
    free(blocks[each]);
  for (size_t done = 0; done < 64 * MIB; done += size)
    memset(malloc(size), 1, size);
  CHECK_AT_MOST(growth(), 132 * MIB + count * page_size() / 2);
}

SCENARIO(holes_go_back_as_the_process_grows) {
  for (size_t size = 128 * KIB; size <= 64 * MIB; size *= 8)
    CHECK(passes_in_child(check_holes_go_back, size));
}

SCENARIO(locked_memory_goes_back) {
  if (mlockall(MCL_FUTURE) ||
      mmap(NULL, 512 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
    skip("so much memory cannot be locked");
  /* The first blocks are direct, and the second are in the heap. */
  for (int round = 0; round < 2; round++) {
    swing(400 * MIB, 4 * MIB, 1);
    CHECK_AT_MOST(growth(), KEPT);
  }
}

#ifdef __GLIBC__
SCENARIO(mallopt_keeps_the_memory_of_a_program_that_must_not_fault) {
  CHECK(mallopt(M_TRIM_THRESHOLD, -1) && mallopt(M_MMAP_MAX, 0));
  free(memset(malloc(100 * MIB), 1, 100 * MIB));
  plan(80 * MIB, 16, MIB);
  size_t faults = page_faults();
  make_calls(20 * MIB);
  allocate_all(NULL);
  CHECK_AT_MOST(page_faults() - faults, 50);
}
#endif

SCENARIO(alternate_large_blocks_leave_few_mappings) {
  static void *large[20000];
  size_t mappings = mapping_count();
  for (size_t each = 0; each < COUNT(large); each++)
    CHECK(large[each] = each % 4 < 2 ? malloc(300 * KIB) : realloc(malloc(8), 300 * KIB));
  for (size_t each = 0; each < COUNT(large); each += 2)
    free(large[each]);
  CHECK_AT_MOST(mapping_count() - mappings, 2000);
}
