/* Threads that start, exit and are cancelled. */
#include "plan.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static void *call_with_many_sizes(void *calls) {
  for (size_t call = 0; call < (size_t)calls; call++)
    free(malloc(16 + 64 * call));
  return NULL;
}

/* Runs many threads in turn; each must leave nothing. */
static void check_no_leak(void *(*run)(void *)) {
  join_thread(start_thread(run, NULL));
  malloc_trim(0);
  snug_malloc_stats before = heap_stats();
  for (size_t each = 0; each < 600; each++)
    join_thread(start_thread(run, (void *)(each % 100)));
  malloc_trim(0);
  snug_malloc_stats after = heap_stats();
  CHECK(after.live == before.live && !after.cached);
  CHECK_AT_MOST(after.resident, before.resident + 256 * KIB);
}

SCENARIO(a_thread_that_exits_leaves_nothing) {
  check_no_leak(call_with_many_sizes);
}

static pthread_key_t key;
static _Thread_local size_t rounds;

/* Asks to be run again, up to the last round of destructors. */
static void allocate_in_destructor(void *block) {
  free(block);
  call_with_many_sizes((void *)100);
  if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS)
    pthread_setspecific(key, malloc(100));
}

static void *arm_destructor(void *calls) {
  pthread_setspecific(key, calls ? malloc(100) : NULL);
  return call_with_many_sizes(calls);
}

SCENARIO(destructors_allocate_after_the_allocators_own) {
  free(malloc(1));
  CHECK(!pthread_key_create(&key, allocate_in_destructor));
  check_no_leak(arm_destructor);
}

static void allocate_for_the_first_time(void *unused) {
  (void)unused;
  call_with_many_sizes((void *)100);
}

static void *arm_without_allocating(void *unused) {
  pthread_setspecific(key, &key);
  return unused;
}

SCENARIO(a_threads_first_call_comes_from_a_destructor) {
  CHECK(!pthread_key_create(&key, allocate_for_the_first_time));
  check_no_leak(arm_without_allocating);
}

static void *arm_and_allocate(void *calls) {
  pthread_setspecific(key, &key);
  return call_with_many_sizes(calls);
}

/* Past its first 32 keys, glibc's pthread_setspecific allocates. */
SCENARIO(a_threads_first_call_comes_from_pthread_setspecific) {
  for (int each = 0; each < 40; each++)
    CHECK(!pthread_key_create(&key, NULL));
  check_no_leak(arm_and_allocate);
}

static void *allocate_while_cancelled(void *unused) {
  pthread_cancel(pthread_self());
  call_with_many_sizes((void *)1000);
  free(realloc(calloc(300, MIB), 400 * MIB));
  malloc_trim(0);
  (void)heap_stats();
  return unused;
}

SCENARIO(no_call_is_a_cancellation_point) {
  CHECK(join_thread(start_thread(allocate_while_cancelled, &key)) == &key);
}

enum { HOLDERS = 1000 };
static pthread_barrier_t step;

static void *hold_blocks(void *unused) {
  for (int each = 0; each < 2; each++)
    pthread_barrier_wait(&step);
  for (size_t size = 16; size <= 512; size *= 2)
    memset(malloc(size), 1, size);
  for (int each = 0; each < 2; each++)
    pthread_barrier_wait(&step);
  return unused;
}

/* glibc takes the blocks themselves, and 640 bytes for each thread's cache. */
SCENARIO(threads_with_a_few_blocks_cost_under_4_kib_each) {
  pthread_barrier_init(&step, NULL, HOLDERS + 1);
  for (int each = 0; each < HOLDERS; each++)
    start_thread(hold_blocks, NULL);
  pthread_barrier_wait(&step);
  size_t resident = resident_bytes();
  for (int each = 0; each < 2; each++)
    pthread_barrier_wait(&step);
  CHECK_AT_MOST(resident_bytes() - resident, HOLDERS * (KIB + 640 + 4 * KIB));
}

static size_t blocks_each, rounds_each;

static void *use_blocks(void *number) {
  void *own[1000];
  uint64_t state = (size_t)number;
  for (size_t round = 0; round < rounds_each; round++) {
    for (size_t each = 0; each < blocks_each; each++)
      *(char *)(own[each] = malloc(1 + random_next(&state) % 2000)) = 1;
    for (size_t each = 0; each < blocks_each; each++)
      free(own[each]);
  }
  return NULL;
}

/* glibc keeps up to 7 blocks of each size up to 1 KiB for a thread: half of these, up to 230 KiB.
 */
static void check_sleepers(size_t threads) {
  size_t as_glibc = blocks_each * 256 < 230 * KIB ? blocks_each * 256 : 230 * KIB;
  for (size_t each = 0; each < threads; each++)
    leave_to_sleepers(1, use_blocks);
  CHECK_AT_MOST(heap_stats().cached, threads * as_glibc + KEPT);
  malloc_trim(0);
  CHECK_AT_MOST(heap_stats().cached, threads * as_glibc + 8 * MIB);
}

SCENARIO(threads_that_sleep_cache_no_more_than_under_glibc) {
  blocks_each = 100;
  rounds_each = 1;
  CHECK(passes_in_child(check_sleepers, 2000));
  blocks_each = 1000;
  rounds_each = 10;
  CHECK(passes_in_child(check_sleepers, 100));
}
