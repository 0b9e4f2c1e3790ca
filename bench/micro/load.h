/* What the micro-benchmarks make their load of. Each is a plain program that calls malloc, and gets
 * its allocator by LD_PRELOAD. One that times itself prints a line "LABEL<tab>NUMBER"
 * per figure. */
#ifndef SNUG_BENCH_LOAD_H
#define SNUG_BENCH_LOAD_H

#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static inline int64_t nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* A number below `limit`. The C library's generators cost more than the malloc to be timed. */
static inline size_t draw(uint64_t *seed, size_t limit) {
  *seed = *seed * 6364136223846793005u + 1442695040888963407u;
  return (size_t)((*seed >> 32) * limit >> 32);
}

/* From 8 bytes up to 8 << `octaves`, with each doubling of size as common as the next. */
static inline size_t draw_size(uint64_t *seed, unsigned octaves) {
  size_t least = (size_t)8 << draw(seed, octaves);
  return least + draw(seed, least);
}

/* Writes to both ends of a new block. */
static inline void *touch(char *block, size_t size) {
  if (!block)
    errx(EXIT_FAILURE, "no memory for a block of %zu bytes", size);
  block[0] = block[size - 1] = 1;
  return block;
}

static inline void *new_block(size_t size) {
  return touch(malloc(size), size);
}

/* Room for `count` pointers, all NULL. */
static inline void **new_table(size_t count) {
  void **table = calloc(count, sizeof *table);
  if (!table)
    errx(EXIT_FAILURE, "no memory for %zu pointers", count);
  return table;
}

static inline void free_table(void **table, size_t count) {
  for (size_t i = 0; i < count; i++)
    free(table[i]);
  free(table);
}

/* Replaces a random block of the table, `times` times. */
static inline void churn(void **table, size_t count, size_t times, unsigned octaves,
                         uint64_t *seed) {
  while (times--) {
    void **slot = &table[draw(seed, count)];
    free(*slot);
    *slot = new_block(draw_size(seed, octaves));
  }
}

#endif
