/* What would limit a program on many cores, as the checked build counts it with 64 arenas. */
#include "kernel.h"
#include "plan.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 64, LIVE = 1000, ROUNDS = 50, CALLS = 2 * THREADS * LIVE * ROUNDS };

/* As in src/malloc/report.h. */
enum { LOCK_TAKEN, SHARED_WRITE };
extern _Atomic size_t event_counts[];

static void *tables[THREADS][LIVE];
static pthread_barrier_t step;
static size_t least, most, distance;

static void *replace_blocks(void *number) {
  uint64_t state = (size_t)number;
  for (size_t round = 0; round < ROUNDS; round++) {
    void **table = tables[((size_t)number + round * distance) % THREADS];
    for (size_t each = 0; each < LIVE; each++) {
      void **block = &table[random_next(&state) % LIVE];
      free(*block);
      *block = malloc(random_size(&state, least, most));
    }
    pthread_barrier_wait(&step);
  }
  return NULL;
}

/* The bounds are for a thousand calls, from the threads' start to their exit. */
static void check_events(size_t most_locks, size_t most_shared_writes) {
  kernel_set_cores(THREADS);
  pthread_barrier_init(&step, NULL, THREADS);
  run_threads(THREADS, replace_blocks);
  double locks = 1e3 * (double)event_counts[LOCK_TAKEN] / CALLS;
  double writes = 1e3 * (double)event_counts[SHARED_WRITE] / CALLS;
  fprintf(stderr, "%.1f locks taken and %.2f shared writes in a thousand calls\n", locks, writes);
  CHECK(locks > 0 && locks < (double)most_locks && writes < (double)most_shared_writes);
}

SCENARIO(small_blocks) {
  least = 16, most = 512;
  check_events(50, 10);
}

SCENARIO(small_blocks_that_other_threads_free) {
  least = 16, most = 512, distance = 1;
  check_events(100, 10);
}

/* Each call takes the lock of its own arena, which no other thread wants. */
SCENARIO(medium_blocks) {
  least = 2 * KIB, most = 32 * KIB;
  check_events(1500, 5);
}

SCENARIO(medium_blocks_that_other_threads_free) {
  least = 2 * KIB, most = 32 * KIB, distance = 1;
  check_events(1500, 20);
}
