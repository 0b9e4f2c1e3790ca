/* Free memory serves any size. */
#include "plan.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static size_t live_before;

/* All that is resident for the blocks is at most this many percent of those that are live. */
static void check_waste(size_t resident_before, size_t percent) {
  size_t live = heap_stats().live - live_before;
  percent += page_size() > 4 * KIB ? 25 : 0; /* fewer holes have a whole page to give back */
  CHECK_AT_MOST(resident_bytes() - resident_before, live / 100 * percent + 3 * MIB);
}

static size_t first_size, second_size;
static void *(*second_phase)(void *);

/* The second phase would just fill the holes of the first, if they all fitted it. */
static void check_two_phases(size_t percent) {
  plan(48 * MIB, second_size, second_size);
  void **second = blocks;
  size_t second_count = count * 9 / 10;
  plan(48 * MIB, first_size, first_size);
  size_t resident = resident_bytes();
  live_before = heap_stats().live;
  allocate_all(NULL);
  free_all_but(10);
  void **first = blocks;
  size_t first_count = count;
  plan(second_size, second_size, second_size);
  blocks = second;
  count = second_count;
  second_phase(NULL);
  check_waste(resident, percent);
  for (size_t each = 0; each < first_count; each++)
    CHECK(!first[each] || is_filled(first[each], first_size, 1));
}

static void check_size_pairs(void *(*phase)(void *)) {
  static const size_t pairs[][3] = {{112, 144, 112},  {1008, 64, 106},  {64, 32, 106},
                                    {512, 1500, 122}, {1500, 208, 116}, {5000, 1008, 106}};
  second_phase = phase;
  for (size_t each = 0; each < COUNT(pairs); each++) {
    first_size = pairs[each][0];
    second_size = pairs[each][1];
    CHECK(passes_in_child(check_two_phases, pairs[each][2]));
  }
}

SCENARIO(holes_of_one_size_serve_another) {
  check_size_pairs(allocate_all);
}

static void *allocate_in_thread(void *unused) {
  leave_to_sleepers(1, allocate_all);
  return unused;
}

SCENARIO(also_for_a_thread_of_another_arena) {
  check_size_pairs(allocate_in_thread);
}

SCENARIO(again_and_again) {
  size_t resident = resident_bytes(), tables = 0;
  for (size_t size = KIB; size >= 64; size -= size / 4) {
    plan(40 * MIB, size, size);
    tables += count * sizeof *blocks;
    allocate_all(NULL);
    check_waste(resident + tables, 118);
    free_all_but(20);
  }
}

/* Leaves a heap of sparse slabs of 100 B blocks. */
static void thin_out(size_t bytes, size_t one_in) {
  plan(bytes, 100, 100);
  allocate_all(NULL);
  free_all_but(one_in);
}

SCENARIO(every_call_works_among_the_survivors) {
  static struct pool pool = {.count = 20000, .most = 8 * KIB};
  thin_out(32 * MIB, 20);
  size_t live = heap_stats().live, held = 0;
  churn(&pool, 1, 100000);
  for (size_t each = 0; each < pool.count; each++)
    held += (pool.slots[each].block.size + 15) / 16 * 16;
  CHECK(heap_stats().live == live + held);
  pool_empty(&pool);
  for (size_t each = 0; each < count; each++)
    CHECK(!blocks[each] || is_filled(blocks[each], 100, 1));
  free_all(NULL);
  malloc_trim(0);
  CHECK_AT_MOST(heap_stats().resident, MIB);
}

SCENARIO(the_limit_counts_free_slots_as_available) {
  snug_malloc_set_limit(64 * MIB);
  thin_out(52 * MIB, 4);
  for (size_t size = 130; size < 2 * MIB; size *= 8) {
    void *list = NULL;
    for (void **block; (block = malloc(size)); list = block)
      *block = list;
    CHECK(errno == ENOMEM);
    CHECK_AT_MOST(62 * MIB, heap_stats().live);
    for (void *next; list; list = next) {
      next = *(void **)list;
      free(list);
    }
  }
}

/* Slabs are half full, and so not sparse. */
SCENARIO(malloc_trim_returns_any_whole_page_inside_a_slab) {
  plan(64 * MIB, 64, 64);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each++)
    if ((uintptr_t)blocks[each] / page_size() % 2)
      free(blocks[each]);
  malloc_trim(0);
  CHECK_AT_MOST(growth(), page_size() == 4 * KIB ? 44 * MIB : 66 * MIB);
}

static void check_aligned_pages(size_t size) {
  note_resident();
  for (size_t done = 0; done < 64 * MIB; done += size)
    memset(aligned_alloc(size < 4 * KIB ? size : 4 * KIB, size), 1, size);
  CHECK_AT_MOST(growth(), 64 * MIB / 100 * 105);
}

SCENARIO(aligned_pages_take_little_more_than_their_payload) {
  for (size_t size = 2 * KIB; size <= 256 * KIB; size *= 2)
    CHECK(passes_in_child(check_aligned_pages, size));
}
