/* Pages that the program keeps using are not faulted in again. */
#include "plan.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static void check_buffer_is_reused(size_t size) {
  size_t faults = 0;
  for (int round = 0; round < 24; round++) {
    faults = round == 4 ? page_faults() : faults;
    free(memset(malloc(size), 1, size));
  }
  CHECK_AT_MOST(page_faults() - faults, 32);
}

SCENARIO(a_buffer_that_is_filled_and_freed) {
  note_resident();
  for (size_t size = 28 * KIB; size <= 112 * MIB; size *= 4)
    CHECK(passes_in_child(check_buffer_is_reused, size));
}

SCENARIO(the_same_after_a_phase_has_left_cold_holes) {
  plan(200 * MIB, 100 * KIB, 100 * KIB);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each += 2)
    free(blocks[each]);
  for (size_t size = 256 * KIB; size <= 16 * MIB; size *= 4)
    CHECK(passes_in_child(check_buffer_is_reused, size));
}

SCENARIO(a_buffer_that_is_grown_and_freed) {
  note_resident();
  for (size_t size = 64 * KIB, faults = 0; size <= 16 * MIB; size *= 4) {
    for (int round = 0; round < 25; round++) {
      faults = round == 5 ? page_faults() : faults;
      free(memset(realloc(malloc(size / 2), size), 1, size));
    }
    CHECK_AT_MOST(page_faults() - faults, 32);
  }
}

static void check_swings(size_t size) {
  plan(100 * MIB, size, size);
  size_t faults = 0;
  for (int round = 0; round < 8; round++) {
    faults = round == 3 ? page_faults() : faults;
    allocate_all(NULL);
    CHECK(round || malloc(size));
    free_all(NULL);
  }
  CHECK_AT_MOST(page_faults() - faults, 2 * MIB / page_size());
}

SCENARIO(a_heap_that_is_built_and_freed_below_a_survivor) {
  for (size_t size = 250; size <= MIB; size *= 16)
    CHECK(passes_in_child(check_swings, size));
}

static void check_trim_loop(size_t most) {
  plan(20 * most, 16, most);
  size_t faults = 0;
  for (int round = 0; round < 200; round++) {
    faults = round == 20 ? page_faults() : faults;
    allocate_all(NULL);
    free_all(NULL);
    malloc_trim(0);
  }
  CHECK_AT_MOST(page_faults() - faults, 64);
}

SCENARIO(a_few_blocks_between_trims) {
  for (size_t most = 64; most <= 4 * KIB; most *= 4)
    CHECK(passes_in_child(check_trim_loop, most));
}

/* Each thread has an arena of its own, and then sleeps. */
static void *build_and_free(void *unused) {
  make_calls(100);
  allocate_all(NULL);
  return free_all(unused);
}

SCENARIO(what_one_thread_has_freed_serves_the_next) {
  plan(8 * MIB, 16, 4 * KIB);
  leave_to_sleepers(1, build_and_free);
  leave_to_sleepers(1, build_and_free);
  CHECK_AT_MOST(growth(), 11 * MIB);
}

/* Each phase fits in what the one before has freed around its survivors. */
static void check_falling_sizes(size_t step) {
  size_t faults = 0;
  for (size_t size = 16 * step; size > 8 * step; size -= step) {
    plan(40 * MIB, size, size);
    size_t before = page_faults();
    allocate_all(NULL);
    free_all_but(20);
    faults += size < 14 * step ? page_faults() - before : 0;
  }
  CHECK_AT_MOST(faults, 24 * MIB / page_size());
}

SCENARIO(phases_of_falling_sizes_between_survivors) {
  for (size_t step = 150; step <= 1200; step *= 2)
    CHECK(passes_in_child(check_falling_sizes, step));
}

static void *grow_in_steps(void *unused) {
  make_calls(100);
  char *block = NULL;
  for (size_t size = 16; size <= KIB; size += 16)
    CHECK(block = realloc(block, size));
  free(block);
  return unused;
}

SCENARIO(a_growing_block_does_not_leave_one_of_every_size_cached) {
  leave_to_sleepers(200, grow_in_steps);
  CHECK_AT_MOST(heap_stats().cached, 200 * 14 * KIB);
}

static void *use_each_size_thrice(void *unused) {
  make_calls(100);
  for (size_t round = 0; round < 3; round++)
    for (size_t size = 16; size <= KIB; size += 16)
      free(malloc(size));
  return unused;
}

SCENARIO(a_thread_caches_no_size_that_it_seldom_uses) {
  leave_to_sleepers(200, use_each_size_thrice);
  CHECK_AT_MOST(heap_stats().cached, 200 * KIB);
}

SCENARIO(a_block_that_is_appended_to_is_seldom_resized) {
  char *block = NULL;
  size_t resizes = 0, usable = 0;
  for (size_t size = 2 * KIB; size <= 64 * KIB; size += 24) {
    CHECK(block = realloc(block, size));
    resizes += malloc_usable_size(block) != usable;
    usable = malloc_usable_size(block);
    CHECK_AT_MOST(usable, size + size / 15 + 16);
  }
  CHECK_AT_MOST(resizes, 60);
  free(block);
}

SCENARIO(moving_a_short_block_leaves_the_quick_lists_unmerged) {
  void *block = malloc(2 * KIB);
  CHECK(malloc(3 * KIB));
  plan(MIB, 4 * KIB, 4 * KIB);
  allocate_all(NULL);
  free_all(NULL);
  CHECK(block = realloc(block, 4 * KIB));
  CHECK(heap_stats().cached > MIB / 2);
  free(block);
}

SCENARIO(small_blocks_freed_at_random_make_way_for_large_ones) {
  plan(16 * MIB, 32, 128);
  allocate_all(NULL);
  shuffle();
  free_all(NULL);
  for (size_t left = 14 * MIB / (64 * KIB); left--;)
    memset(malloc(64 * KIB), 1, 64 * KIB);
  CHECK_AT_MOST(heap_stats().mapped, 21 * MIB);
}
