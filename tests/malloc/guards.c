/* The misuse that is always caught, at many sizes and in many states of the heap. */
#include "churn.h"
#include "process.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void pass(int number) {
  (void)number;
  _exit(0);
}

static void free_must_abort(size_t address) {
  signal(SIGABRT, pass);
  close(STDERR_FILENO);
  free((void *)address);
  _exit(1);
}

SCENARIO(a_pointer_inside_a_small_block_of_any_size) {
  uint64_t state = 1;
  for (size_t size = 16; size <= KIB; size += 16)
    for (size_t grain = 1; grain <= 16 && grain < size; grain *= 4) {
      for (size_t each = random_next(&state) % 100; each--;)
        CHECK(malloc(size));
      size_t offset = grain * (1 + random_next(&state) % (size / grain - 1));
      char *block = malloc(size);
      CHECK(passes_in_child(free_must_abort, (size_t)(block + offset)));
    }
}

/* Nothing is allocated between the two frees, so the block is in a cache, in its slab, merged
 * with its neighbours, or back with the kernel. */
SCENARIO(a_double_free_wherever_the_block_has_gone) {
  static void *blocks[3000];
  uint64_t state = 1;
  for (size_t most = 64; most <= MIB; most *= 4) {
    for (size_t each = 0; each < COUNT(blocks); each++) {
      size_t other = random_next(&state) % (each + 1);
      blocks[each] = blocks[other];
      blocks[other] = malloc(random_size(&state, most / 4, most));
    }
    for (size_t each = 0; each < COUNT(blocks); each++) {
      free(blocks[each]);
      if (each % 100 == 99)
        CHECK(passes_in_child(free_must_abort, (size_t)blocks[random_next(&state) % each]));
    }
  }
}

/* In a fresh class the blocks rise through their slab, so a gap marks the first of the next. */
SCENARIO(a_pointer_just_below_a_slabs_first_block) {
  for (size_t size = 16; size <= KIB; size += 16) {
    uintptr_t last = 0, block = 0;
    for (size_t each = 0; each < 8 * KIB / size || block == last + size; each++) {
      last = block;
      block = (uintptr_t)malloc(size);
    }
    if (block % (4 * KIB) >= size)
      CHECK(passes_in_child(free_must_abort, block - size));
  }
}

static void *medium_blocks[60];
static pthread_barrier_t allocated;

static void *allocate_medium_and_sleep(void *unused) {
  for (size_t each = 0; each < 2 * COUNT(medium_blocks); each++)
    medium_blocks[each % COUNT(medium_blocks)] = malloc(8 * KIB);
  pthread_barrier_wait(&allocated);
  pause();
  return unused;
}

/* The first blocks are in their arena's inbox by then, and the last still on their way. */
SCENARIO(a_double_free_of_another_arenas_block) {
  for (int each = 0; each < 100; each++)
    free(malloc(2 * KIB));
  pthread_barrier_init(&allocated, NULL, 2);
  start_thread(allocate_medium_and_sleep, NULL);
  pthread_barrier_wait(&allocated);
  size_t live = heap_stats().live - COUNT(medium_blocks) * (8 * KIB + 16);
  for (size_t each = 0; each < COUNT(medium_blocks); each++)
    free(medium_blocks[each]);
  CHECK(heap_stats().live == live);
  for (size_t each = 0; each < COUNT(medium_blocks); each++)
    CHECK(passes_in_child(free_must_abort, (size_t)medium_blocks[each]));
  malloc_trim(0);
  CHECK(heap_stats().live == live);
  CHECK_AT_MOST(heap_stats().cached, 8 * KIB);
}

static _Atomic int stage;

/* Spins, so that the two threads are on different cores. */
static void wait_for_stage(int wanted) {
  while (stage < wanted)
    ;
}

static void *allocate_and_collect(void *delay) {
  for (size_t each = 0; each < COUNT(medium_blocks); each++)
    medium_blocks[each] = malloc(20 * KIB);
  stage = 1;
  wait_for_stage(2);
  for (volatile size_t spin = 0; spin < (size_t)delay; spin++)
    ;
  CHECK(malloc(2 * KIB));
  pause();
  return NULL;
}

static void free_twice_during_collection(size_t delay) {
  start_thread(allocate_and_collect, (void *)delay);
  wait_for_stage(1);
  for (size_t each = 0; each < 10; each++)
    free(medium_blocks[COUNT(medium_blocks) - 1 - each]);
  stage = 2;
  free_must_abort((size_t)medium_blocks[COUNT(medium_blocks) - 3]);
}

/* A full cache makes the search for the block long enough for it to move meanwhile. */
SCENARIO(a_double_free_while_the_block_leaves_its_inbox) {
  static void *slots[20000];
  for (size_t each = 0; each < COUNT(slots); each++)
    slots[each] = malloc(16 + each % 25 * 16);
  for (size_t each = 0; each < COUNT(slots); each++)
    free(slots[each]);
  for (size_t delay = 0; delay < 20000; delay += 200)
    CHECK(passes_in_child(free_twice_during_collection, delay));
}

SCENARIO(a_live_block_that_holds_its_key_by_chance_keeps_it) {
  for (size_t size = 48; size <= 4 * KIB; size *= 64) {
    for (int each = 0; each < 100; each++)
      free(malloc(size));
    uintptr_t *volatile block = malloc(size);
    free(block);
    uintptr_t key = block[1];
    CHECK(malloc(size) == block);
    block[1] = key;
    CHECK(malloc_usable_size(block) >= size && block[1] == key);
    CHECK((block = realloc(block, 4 * size)) && block[1] == key);
  }
}
