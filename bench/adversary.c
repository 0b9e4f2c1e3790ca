/* Usage: adversary PATTERN. Drives a heap down its longest paths, for the script worst_case, which
 * counts the instructions of each call made from take() or give(). With -DTLSF the heap is TLSF. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MEMORY = 8 << 20, BLOCKS = 1000 };

static uint64_t memory[MEMORY / sizeof(uint64_t)];
static void *blocks[BLOCKS];
static volatile unsigned calls; /* counting after a call keeps that from being a tail call */

#ifdef TLSF
#include <tlsf.h>
#define heap_init(memory, size) tlsf_create_with_pool(memory, size)
#define heap_malloc tlsf_malloc
#define heap_free tlsf_free
#else
#include <snug/heap.h>
#define heap_init(memory, size) snug_heap_init(memory, size, NULL)
#define heap_malloc snug_heap_malloc
#define heap_free snug_heap_free
#endif

static void *heap;

__attribute__((noinline)) static void *take(size_t size) {
  void *block = heap_malloc(heap, size);
  calls++;
  return block;
}

__attribute__((noinline)) static void give(void *block) {
  heap_free(heap, block);
  calls++;
}

static uint32_t below(uint32_t bound) {
  static uint32_t seed;
  seed = seed * 1664525 + 1013904223;
  return (seed >> 8) % bound;
}

/* Leaves `count` free blocks, each between two used ones. */
static void make_holes(size_t count, size_t size) {
  for (size_t i = 0; i < 2 * count; i++)
    blocks[i] = take(size);
  for (size_t i = 0; i < 2 * count; i += 2)
    give(blocks[i]);
}

/* The request's own list is full of blocks that are just too small, and the next has no
 * exact fit. */
static void crowded(void) {
  make_holes(200, 4200);
  make_holes(200, 8400);
  for (size_t i = 0; i < 100; i++)
    give(take(4300));
}

/* Every free merges on both sides, and every malloc splits. */
static void merging(void) {
  make_holes(BLOCKS / 2, 1000);
  for (size_t i = 1; i < BLOCKS; i += 2) {
    give(blocks[i]);
    take(600);
  }
}

/* Slabs are made among crowded lists and ever further up, so that their map must grow, and are
 * then released, the map last. */
static void slabs(void) {
  for (size_t size = 8; size <= 128; size *= 4) {
    make_holes(20, 500);
    make_holes(20, 700);
    for (size_t i = 0; i < BLOCKS; i++) {
      if (i % 250 == 0)
        take(MEMORY / 14);
      blocks[i] = take(size);
    }
    for (size_t i = 0; i < BLOCKS; i++)
      give(blocks[i]);
  }
}

static void churn(size_t steps, uint32_t scales) {
  for (size_t i = 0; i < steps; i++) {
    void **block = &blocks[below(BLOCKS)];
    if (*block)
      give(*block);
    *block = *block ? NULL : take(1 + below(16U << below(scales)));
  }
}

static void mixed(void) {
  churn(4000, 10);
}

/* Many requests fail, after every search that could have served them. */
static void full(void) {
  heap = heap_init(memory, 64 << 10);
  churn(4000, 8);
}

int main(int argc, char **argv) {
  static const struct {
    const char *name;
    void (*run)(void);
  } patterns[] = {{"crowded", crowded},
                  {"merging", merging},
                  {"slabs", slabs},
                  {"mixed", mixed},
                  {"full", full}};
  heap = heap_init(memory, sizeof memory);
  for (size_t i = 0; argc == 2 && i < sizeof patterns / sizeof *patterns; i++)
    if (strcmp(argv[1], patterns[i].name) == 0)
      patterns[i].run();
  return !calls;
}
