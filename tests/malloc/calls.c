/* Which system calls the drop-in makes, and when. */
#include "kernel.h"
#include "plan.h"

#include <malloc.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static uint64_t digest, *digests;

static void add_to_digest(uint64_t value) {
  digest = (digest ^ value) * 0x100000001b3U;
}

/* Direct blocks lie where the kernel puts them. */
static void digest_call(long number, const uintptr_t arguments[6]) {
  add_to_digest((uint64_t)number);
  add_to_digest(arguments[1]);
  add_to_digest(number == SYS_madvise ? arguments[0] % GIB + arguments[2] : 0);
}

static void digest_a_run(size_t pause) {
  static struct pool pool = {.count = 3000, .most = 120 * KIB};
  kernel_watch(digest_call);
  for (uint64_t round = 0; round < 4; round++) {
    churn(&pool, round, 10000);
    for (size_t each = 0; each < pool.count; each++)
      add_to_digest((uintptr_t)pool.slots[each].block.start % (4 * KIB));
    pool_empty(&pool);
    usleep((useconds_t)pause);
  }
  digests[pause > 0] = digest;
}

SCENARIO(the_same_calls_have_the_same_effect_at_any_pace) {
  digests = mmap(NULL, 16, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(passes_in_child(digest_a_run, 0) && passes_in_child(digest_a_run, 100000));
  CHECK(digests[0] && digests[0] == digests[1]);
}

static size_t calls;

static void count_call(long number, const uintptr_t arguments[6]) {
  (void)number, (void)arguments;
  calls++;
}

static void check_loop_makes_no_calls(size_t size) {
  make_calls(100);
  for (int round = 0; round < 100; round++) {
    kernel_watch(round < 20 ? NULL : count_call);
    void *own[40];
    for (size_t each = 0; each < (size <= KIB ? COUNT(own) : 1); each++)
      own[each] = malloc(size);
    for (size_t each = 0; each < (size <= KIB ? COUNT(own) : 1); each++)
      free(own[each]);
    if (size <= KIB)
      malloc_trim(0);
  }
  CHECK_AT_MOST(calls, 0);
}

SCENARIO(none_in_a_loop_over_a_buffer_or_over_small_blocks_and_a_trim) {
  for (size_t size = 16; size <= 64 * MIB; size *= 4)
    CHECK(passes_in_child(check_loop_makes_no_calls, size));
}

enum { COLD = 20, POPULATE_WRITE = 23 }; /* from <linux/mman.h> */
static bool is_split[GIB / (2 * MIB)];
static size_t purges;

static void check_purge(long number, const uintptr_t arguments[6]) {
  size_t start = arguments[0] % GIB, end = start + arguments[1];
  if (number != SYS_madvise)
    return;
  CHECK(arguments[2] != MADV_HUGEPAGE);
  is_split[start / (2 * MIB)] |= arguments[2] == COLD;
  /* The first 16 MiB and the bitmaps in the last never have huge pages. */
  if (arguments[2] == MADV_DONTNEED && start > 16 * MIB && start < GIB - 16 * MIB) {
    CHECK(is_split[start / (2 * MIB)] && is_split[(end - 1) / (2 * MIB)]);
    purges++;
  }
}

/* Else the kernel would keep all of a huge page that the system's setting has made. */
SCENARIO(huge_pages_are_never_asked_for_and_are_split_before_a_purge) {
  kernel_watch(check_purge);
  plan(200 * MIB, 8000, 8000);
  allocate_all(NULL);
  free_all_but(200);
  CHECK_AT_MOST(100, purges);
  CHECK_AT_MOST(growth(), KEPT + count / 100 * 2 * page_size());
}

static void forbid_prefault(long number, const uintptr_t arguments[6]) {
  CHECK(number != SYS_madvise || arguments[2] != POPULATE_WRITE);
}

SCENARIO(no_page_is_prefaulted_that_gets_no_tag) {
  kernel_watch(forbid_prefault);
  for (size_t size = page_size(); size < 32 * MIB; size *= 3) {
    plan(64 * MIB, size, size);
    allocate_all(NULL);
    free_all(NULL);
  }
}

static _Atomic uintptr_t areas_seen[64];

static void *note_own_area(void *number) {
  make_calls(100);
  areas_seen[(size_t)number] = (uintptr_t)malloc(2000) / GIB;
  return NULL;
}

SCENARIO(a_process_that_starts_on_one_core_gets_more_arenas_as_it_spreads) {
  kernel_set_cores(1);
  make_calls(100);
  kernel_set_cores(16);
  leave_to_sleepers(40, note_own_area);
  for (size_t each = 0; each < 40; each++)
    for (size_t other = 0; other < each; other++)
      CHECK(areas_seen[each] != areas_seen[other]);
}

static sem_t may_enter, has_entered, may_leave;
static _Thread_local volatile bool is_intruder;
static bool has_intruder;
static void *held[1000];

static void stall_intruder(long number, const uintptr_t arguments[6]) {
  if (is_intruder && number == SYS_mmap && arguments[0]) {
    is_intruder = false;
    CHECK(!sem_post(&has_entered) && !sem_wait(&may_leave));
  }
}

/* Without a cache it uses the first arena, and is inside that when it maps more. */
static void *intrude(void *unused) {
  is_intruder = !sem_wait(&may_enter);
  while (is_intruder)
    CHECK(malloc(120 * KIB));
  return unused;
}

static void wait_for_intruder(void) {
  if (has_intruder)
    CHECK(!sem_post(&may_enter) && !sem_wait(&has_entered));
}

static void allocate_in_child(void) {
  if (has_intruder)
    free(malloc(2000));
}

static void register_early(void) {
  pthread_atfork(wait_for_intruder, NULL, allocate_in_child);
}

/* See fork.c. */
__attribute__((section(".init_array.00050"), used)) static void (*early)(void) = register_early;

static void use_and_free_held(size_t seed) {
  static struct pool pool = {.count = 500, .most = 256 * KIB};
  for (size_t each = 0; each < COUNT(held); each++) {
    CHECK(is_filled(held[each], 1 + 8 * each, 7));
    free(each % 2 ? held[each] : realloc(held[each], 1 + 9 * each));
  }
  churn(&pool, seed, 5000);
  pool_empty(&pool);
  malloc_trim(0);
  CHECK_AT_MOST(heap_stats().idle, 0);
}

SCENARIO(a_child_works_though_a_thread_was_inside_an_arena_at_the_fork) {
  for (size_t each = 0; each < COUNT(held); each++)
    held[each] = memset(malloc(1 + 8 * each), 7, 1 + 8 * each);
  CHECK(!sem_init(&may_enter, 0, 0) && !sem_init(&has_entered, 0, 0) &&
        !sem_init(&may_leave, 0, 0));
  kernel_watch(stall_intruder);
  pthread_t intruder = start_thread(intrude, NULL);
  has_intruder = true;
  CHECK(passes_in_child(use_and_free_held, 1));
  sem_post(&may_leave);
  join_thread(intruder);
  use_and_free_held(2);
}

static void count_purge(long number, const uintptr_t arguments[6]) {
  purges += number == SYS_madvise && arguments[2] == MADV_DONTNEED;
}

SCENARIO(one_purge_serves_runs_with_only_clean_pages_between) {
  plan(16 * MIB, 8 * page_size(), 8 * page_size());
  allocate_all(NULL);
  for (size_t first = 0; first < 2; first++) {
    for (size_t each = first; each < count; each += 2)
      free(blocks[each]);
    purges = 0;
    kernel_watch(count_purge);
    malloc_trim(0);
  }
  CHECK_AT_MOST(purges, 80); /* about one for each chunk of 256 KiB */
}
