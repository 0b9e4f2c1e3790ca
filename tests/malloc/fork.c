/* fork, while other threads are anywhere in the allocator. A deadlock ends in the alarm. */
#include "churn.h"
#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct pool pool = {.count = 200, .most = 512 * KIB};
static _Atomic bool finished;

static void *churn_a_little(void *seed) {
  churn(&pool, (size_t)seed, 100);
  return NULL;
}

static void *churn_to_the_end(void *seed) {
  for (char *next = seed; !finished; next += 8)
    churn_a_little(next);
  return NULL;
}

static void use_the_heap(size_t seed) {
  churn_a_little((void *)seed);
  pool_empty(&pool);
  CHECK(heap_stats().mapped);
#ifdef __GLIBC__ /* musl leaves a stream locked in the child */
  CHECK(!fflush(NULL));
#endif
}

static void use_the_heap_in_a_thread(size_t seed) {
  join_thread(start_thread(churn_a_little, (void *)seed));
  CHECK(passes_in_child(use_the_heap, seed));
}

static void fork_against(void *(*first)(void *), void *(*second)(void *), void (*child)(size_t)) {
  pthread_t threads[] = {start_thread(first, (void *)1), start_thread(second, (void *)2)};
  for (size_t each = 0; each < 30; each++)
    CHECK(passes_in_child(child, each));
  finished = true;
  for (size_t each = 0; each < COUNT(threads); each++)
    join_thread(threads[each]);
}

SCENARIO(the_child_can_allocate_and_free_any_block) {
  fork_against(churn_to_the_end, churn_to_the_end, use_the_heap);
}

SCENARIO(the_child_can_start_threads_and_fork_again) {
  fork_against(churn_to_the_end, churn_to_the_end, use_the_heap_in_a_thread);
}

static void *fork_to_the_end(void *seed) {
  while (!finished)
    CHECK(passes_in_child(use_the_heap, (size_t)seed));
  return NULL;
}

SCENARIO(two_threads_fork_at_once) {
  fork_against(churn_to_the_end, fork_to_the_end, use_the_heap);
}

/* Allocates while it holds a stream's lock. */
static void *read_lines(void *unused) {
  static char text[100 * KIB];
  FILE *stream = fmemopen(memset(text, 'x', sizeof text), sizeof text, "r");
  CHECK(stream);
  while (!finished) {
    char *line = NULL;
    size_t size = 0;
    rewind(stream);
    CHECK(getdelim(&line, &size, '\n', stream) == sizeof text);
    free(line);
  }
  return unused;
}

/* Waits for that lock while it holds the lock on the list of streams, which fork takes too. */
static void *flush_streams(void *unused) {
  while (!finished)
    fflush(NULL);
  return unused;
}

SCENARIO(against_getdelim_and_fflush) {
  fork_against(read_lines, flush_streams, use_the_heap);
}

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_library(void) {
  pthread_mutex_lock(&library_lock);
  free(malloc(100 * KIB));
}

static void unlock_library(void) {
  free(malloc(100 * KIB));
  pthread_mutex_unlock(&library_lock);
}

static void *use_library(void *unused) {
  while (!finished) {
    lock_library();
    unlock_library();
    sched_yield();
  }
  return unused;
}

SCENARIO(other_fork_handlers_lock_and_allocate) {
  CHECK(!pthread_atfork(lock_library, unlock_library, unlock_library));
  fork_against(churn_to_the_end, use_library, use_the_heap);
}

static bool is_early;

static void lock_library_early(void) {
  if (is_early)
    lock_library();
}

static void unlock_library_early(void) {
  if (is_early)
    unlock_library();
}

static void register_early(void) {
  pthread_atfork(lock_library_early, unlock_library_early, unlock_library_early);
}

/* It runs before the constructor of a drop-in that is linked statically, as a shared library's
 * does. So these handlers take their lock after the drop-in's, as fork itself takes the C
 * library's: those of its streams, and from glibc 2.41 on that of popen. */
__attribute__((section(".init_array.00050"), used)) static void (*early)(void) = register_early;

SCENARIO(handlers_that_were_registered_first_lock_and_allocate) {
  is_early = true;
  fork_against(churn_to_the_end, use_library, use_the_heap);
}
