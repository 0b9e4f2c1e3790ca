/* Threads that start, exit and are cancelled. */
#include "process.h"

#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static void *make_calls(void *count) {
  for (size_t call = 0; call < (size_t)count; call++)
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
  check_no_leak(make_calls);
}

static pthread_key_t key;
static _Thread_local size_t rounds;

/* Asks to be run again, up to the last round of destructors. */
static void allocate_in_destructor(void *block) {
  free(block);
  make_calls((void *)100);
  if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS)
    pthread_setspecific(key, malloc(100));
}

static void *arm_destructor(void *calls) {
  pthread_setspecific(key, calls ? malloc(100) : NULL);
  return make_calls(calls);
}

SCENARIO(destructors_allocate_after_the_allocators_own) {
  free(malloc(1));
  CHECK(!pthread_key_create(&key, allocate_in_destructor));
  check_no_leak(arm_destructor);
}

static void allocate_for_the_first_time(void *unused) {
  (void)unused;
  make_calls((void *)100);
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
  return make_calls(calls);
}

/* Past its first 32 keys, glibc's pthread_setspecific allocates. */
SCENARIO(a_threads_first_call_comes_from_pthread_setspecific) {
  for (int each = 0; each < 40; each++)
    CHECK(!pthread_key_create(&key, NULL));
  check_no_leak(arm_and_allocate);
}

static void *allocate_while_cancelled(void *unused) {
  pthread_cancel(pthread_self());
  make_calls((void *)1000);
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

/* No allocator takes less than the blocks themselves, so this bounds the excess over any. */
SCENARIO(threads_with_a_few_blocks_cost_under_4_kib_each) {
  pthread_barrier_init(&step, NULL, HOLDERS + 1);
  for (int each = 0; each < HOLDERS; each++)
    start_thread(hold_blocks, NULL);
  pthread_barrier_wait(&step);
  size_t resident = resident_bytes();
  for (int each = 0; each < 2; each++)
    pthread_barrier_wait(&step);
  CHECK_AT_MOST(resident_bytes() - resident, HOLDERS * (KIB + 4 * KIB));
}
