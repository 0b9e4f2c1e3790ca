#include "plan.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

void **blocks;
size_t count;
static size_t least_size, most_size, resident_before;

void note_resident(void) {
  CHECK(!prctl(PR_SET_THP_DISABLE, 1L, 0L, 0L, 0L));
  resident_before = resident_bytes();
}

void plan(size_t bytes, size_t least, size_t most) {
  least_size = least;
  most_size = most;
  count = bytes / ((least + most) / 2);
  blocks = outside_heap(count * sizeof *blocks);
  note_resident();
}

size_t growth(void) {
  size_t resident = resident_bytes();
  return resident > resident_before ? resident - resident_before : 0;
}

size_t planned_size(uint64_t *state) {
  return least_size + random_next(state) % (most_size - least_size + 1);
}

void *allocate_all(void *unused) {
  uint64_t state = 1;
  for (size_t each = 0; each < count; each++) {
    size_t size = planned_size(&state);
    CHECK(blocks[each] = malloc(size));
    memset(blocks[each], 1, size);
  }
  return unused;
}

void *free_all(void *unused) {
  for (size_t each = 0; each < count; each++)
    free(blocks[each]);
  return unused;
}

void free_all_but(size_t one_in) {
  uint64_t state = 3;
  for (size_t each = 0; each < count; each++)
    if (random_next(&state) % one_in) {
      free(blocks[each]);
      blocks[each] = NULL;
    }
}

void make_calls(size_t frees) {
  while (frees--)
    free(malloc(64));
}

void shuffle(void) {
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

void leave_to_sleepers(size_t threads, void *(*job)(void *)) {
  sleepers_job = job;
  sem_init(&finished, 0, 0);
  for (size_t each = 0; each < threads; each++)
    start_thread(work_and_sleep, (void *)each);
  for (size_t each = 0; each < threads; each++)
    sem_wait(&finished);
}
