/* The misuse that is always caught, at many sizes and in many states of the heap. */
#include "plan.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void free_at(size_t address) {
  free((void *)address);
}

/* The line has " at " in it whatever the misuse is called. */
static bool free_aborts(const void *pointer) {
  return aborts_in_child(free_at, (size_t)pointer, " at ");
}

static bool is_double_free(const void *pointer) {
  return aborts_in_child(free_at, (size_t)pointer, "double free");
}

SCENARIO(a_pointer_inside_a_small_block_of_any_size) {
  uint64_t state = 1;
  for (size_t size = 16; size <= KIB; size += 16)
    for (size_t grain = 1; grain <= 16 && grain < size; grain *= 4) {
      for (size_t each = random_next(&state) % 100; each--;)
        CHECK(malloc(size));
      size_t offset = grain * (1 + random_next(&state) % (size / grain - 1));
      char *block = malloc(size);
      CHECK(free_aborts(block + offset));
    }
}

/* Nothing is allocated between the two frees, so the block is in a cache, in its slab, merged
 * with its neighbours, or back with the kernel. */
SCENARIO(a_double_free_wherever_the_block_has_gone) {
  count = 3000;
  blocks = outside_heap(count * sizeof *blocks);
  uint64_t state = 1;
  for (size_t most = 64; most <= MIB; most *= 4) {
    for (size_t each = 0; each < count; each++) {
      size_t other = random_next(&state) % (each + 1);
      blocks[each] = blocks[other];
      blocks[other] = malloc(random_size(&state, most / 4, most));
    }
    for (size_t each = 0; each < count; each++) {
      free(blocks[each]);
      if (each % 100 == 99)
        CHECK(free_aborts(blocks[random_next(&state) % each]));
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
      CHECK(free_aborts((void *)(block - size)));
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

/* The first blocks are in their arena's quick lists by then, and the last on its remote list. */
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
    CHECK(is_double_free(medium_blocks[each]));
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
  make_calls(100);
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
  free(medium_blocks[COUNT(medium_blocks) - 3]);
}

/* A full cache makes the search for the block long enough for it to move meanwhile. */
SCENARIO(a_double_free_while_the_block_leaves_the_remote_list) {
  static void *slots[20000];
  for (size_t each = 0; each < COUNT(slots); each++)
    slots[each] = malloc(16 + each % 25 * 16);
  for (size_t each = 0; each < COUNT(slots); each++)
    free(slots[each]);
  for (size_t delay = 0; delay < 20000; delay += 200)
    CHECK(aborts_in_child(free_twice_during_collection, delay, "double free"));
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

/* Such a slot is free in the thread's cache or in its slab. */
SCENARIO(a_slot_that_was_never_handed_out) {
  for (size_t size = 16; size <= KIB; size += 112)
    for (int round = 0; round < 8; round++) {
      char *newest = NULL;
      for (int each = 0; each <= 20 * round; each++)
        newest = malloc(size);
      if ((uintptr_t)(newest + size) % (4 * KIB))
        CHECK(is_double_free(newest + size));
    }
}

SCENARIO(data_that_looks_like_a_tag) {
  for (size_t size = 4000; size <= 100 * KIB; size *= 5) {
    uint32_t *block = malloc(size);
    CHECK(block && malloc(size));
    for (uint32_t tag = 1; tag < 2 * size; tag = tag == 1 ? 33 : 4 * tag - 3) {
      for (size_t each = 0; each < size / sizeof *block; each++)
        block[each] = tag | 2;
      CHECK(free_aborts(block + 4));
      block[2] = block[3] = tag;
      CHECK(free_aborts(block + 4));
    }
  }
}

SCENARIO(a_tag_with_another_size) {
  for (size_t size = 2000; size <= 100 * KIB; size *= 4) {
    uint32_t *volatile block = malloc(size);
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the allocator has written it */
    uint32_t tag = block[-2], own = tag & ~15U;
    CHECK(malloc(size) && malloc(size));
    const uint32_t wrong[] = {tag - 16, tag + 16, tag + own, tag - own / 32 * 16, tag - own + 48};
    for (size_t each = 0; each < COUNT(wrong); each++) {
      block[-2] = wrong[each];
      CHECK(free_aborts(block));
    }
    block[-2] = tag;
  }
}

/* The survivors' slabs are mixed, and most of their pages are with the kernel. */
SCENARIO(misuse_in_a_mixed_slab) {
  plan(4 * MIB, 48, 48);
  allocate_all(NULL);
  for (size_t each = 0; each < count; each++)
    if (each % 300)
      free(blocks[each]);
  malloc_trim(0);
  for (size_t each = 30000; each < 33000; each += 300) {
    char *live = blocks[each];
    CHECK(is_double_free(blocks[each + 150]) && is_double_free(blocks[each - 1]));
    CHECK(free_aborts(live + 16) && free_aborts(live + 32) && free_aborts(live + 1));
    CHECK(passes_in_child(free_at, (size_t)live));
    free(live);
    CHECK(is_double_free(live));
  }
}

SCENARIO(misuse_of_aligned_pages) {
  char *first = aligned_alloc(4 * KIB, 4 * KIB), *second = aligned_alloc(4 * KIB, 4 * KIB);
  for (size_t offset = 0; offset <= 256; offset += 16)
    CHECK(free_aborts(first - 4 * KIB + offset) && free_aborts(second + 16 + offset));
  free(second);
  CHECK(is_double_free(second));
  malloc_trim(0);
  CHECK(is_double_free(second));
}

SCENARIO(a_double_free_after_the_address_space_went_back) {
  plan(8 * MIB, 60 * KIB, 60 * KIB);
  allocate_all(NULL);
  CHECK(malloc(60 * KIB));
  free_all(NULL);
  malloc_trim(0);
  for (size_t each = 0; each < count; each += 3)
    CHECK(free_aborts(blocks[each]));
}
