/* Usage: patterns PATTERN
 *
 * Drives a heap for the script `compare`, which counts the instructions of each call that take() or
 * give() makes. The pattern "stack" runs the others, and prints the most stack that a call used. */
#include "subject.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCKS = 1000, SMALL_HEAP = 48 << 10, PAINTED_WORDS = 128, PAINT = 0x5a5a5a5a };

static void *blocks[BLOCKS];
static bool measures_stack;
static volatile size_t most_stack; /* writing it after a call keeps that from being a tail call */

static inline __attribute__((always_inline)) volatile uint32_t *stack_paint(void) {
  volatile uint32_t *top = NULL;
#ifdef __arm__
  __asm__ volatile("mov %0, sp" : "=r"(top));
#endif
  for (size_t i = 1; top && measures_stack && i <= PAINTED_WORDS; i++)
    *(top - i) = PAINT;
  return top;
}

static inline __attribute__((always_inline)) void stack_measure(const volatile uint32_t *top) {
  size_t words = top && measures_stack ? PAINTED_WORDS : 0;
  while (words && *(top - words) == PAINT)
    words--;
  most_stack = 4 * words > most_stack ? 4 * words : most_stack;
}

__attribute__((noinline)) static void *take(size_t size) {
  volatile uint32_t *top = stack_paint();
  void *block = subject_malloc(size);
  stack_measure(top);
  return block;
}

__attribute__((noinline)) static void give(void *block) {
  volatile uint32_t *top = stack_paint();
  subject_free(block);
  stack_measure(top);
}

static void start(size_t size) {
  memset(blocks, 0, sizeof blocks);
  if (!subject_init(size))
    abort();
}

static uint32_t below(uint32_t bound) {
  static uint32_t seed;
  seed = seed * 1664525 + 1013904223;
  return (seed >> 8) % bound;
}

/* Frees or allocates one of `count` blocks at random, with sizes that are mostly small. */
static void churn(uint32_t count, uint32_t scales) {
  for (size_t step = 0; step < 4000; step++) {
    void **block = &blocks[below(count)];
    if (*block)
      give(*block);
    *block = *block ? NULL : take(3 + below(19U << below(scales)));
  }
}

/* The everyday case: messages of 3 to 610 bytes, in a heap that has room. */
static void messages(void) {
  start(SMALL_HEAP);
  churn(BLOCKS / 2, 6);
}

/* Many requests fail, after every search that could have served them. */
static void full(void) {
  start(SMALL_HEAP);
  churn(BLOCKS, 9);
}

/* Leaves `count` free blocks, each between two used ones. */
static void make_holes(size_t count, size_t size) {
  for (size_t i = 0; i < 2 * count; i++)
    blocks[i] = take(i % 2 ? 20 : size);
  for (size_t i = 0; i < 2 * count; i += 2)
    give(blocks[i]);
}

/* The request's own list is full of blocks that are just too small, and the next has no
 * exact fit. */
static void crowded(void) {
  start(SMALL_HEAP);
  for (size_t i = 0; i < 200; i++)
    blocks[i] = take(i % 2 ? 20 : i < 180 ? 260 : 1100);
  for (size_t i = 200; i > 0; i -= 2)
    give(blocks[i - 2]);
  for (size_t i = 0; i < 100; i++)
    give(take(270));
}

/* Every free merges on both sides, and every malloc splits. */
static void merging(void) {
  start(SMALL_HEAP);
  make_holes(100, 200);
  for (size_t i = 1; i < 200; i += 2) {
    give(blocks[i]);
    take(120);
  }
}

/* For snug's full build. Slabs are made among crowded lists and ever further up, so that their
 * map must grow, and are then released, the map last. */
static void slabs(void) {
  start(SUBJECT_MEMORY);
  for (size_t size = 8; size <= 128; size *= 4) {
    make_holes(20, 500);
    make_holes(20, 700);
    for (size_t i = 0; i < BLOCKS; i++) {
      if (i % 250 == 0)
        take(SUBJECT_MEMORY / 14);
      blocks[i] = take(size);
    }
    for (size_t i = 0; i < BLOCKS; i++)
      give(blocks[i]);
  }
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } patterns[] = {{"messages", messages},
                  {"full", full},
                  {"crowded", crowded},
                  {"merging", merging},
                  {"slabs", slabs}};
  const char *name = argc == 2 ? argv[1] : "";
  measures_stack = strcmp(name, "stack") == 0;
  for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
    if (measures_stack ? patterns[i].run != slabs : strcmp(name, patterns[i].name) == 0)
      patterns[i].run();
  if (measures_stack)
    printf("%lu\n", (unsigned long)most_stack);
  return 0;
}
