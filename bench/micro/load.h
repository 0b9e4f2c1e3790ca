/* What the micro-benchmarks make their load of. Each is a plain program that calls malloc, and gets
 * its allocator by LD_PRELOAD. One that times itself prints a line "LABEL<tab>NUMBER"
 * per figure. */
#ifndef SNUG_BENCH_LOAD_H
#define SNUG_BENCH_LOAD_H

#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define MIB ((size_t)1 << 20)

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

/* Memory for a benchmark's own tables, the same under every allocator. */
static inline void *outside_heap(size_t bytes) {
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    err(EXIT_FAILURE, "no memory for a table");
  return memory;
}

/* Runs `work` in so many threads, each with its number. If that is one, it is the caller. */
static inline void run_threads(size_t count, void *(*work)(void *number)) {
  if (count == 1) {
    work(NULL);
    return;
  }
  pthread_t *threads = outside_heap(count * sizeof *threads);
  for (size_t i = 0; i < count; i++)
    if (pthread_create(&threads[i], NULL, work, (void *)i) != 0)
      errx(EXIT_FAILURE, "cannot start a thread");
  for (size_t i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
}

/* Prints the peak RSS, less the benchmark's `own` bytes, in units of so many bytes. getrusage would
 * give the parent's peak, if that was higher. */
static inline void print_peak(size_t own, size_t unit) {
  FILE *status = fopen("/proc/self/status", "r");
  if (!status)
    err(EXIT_FAILURE, "cannot read /proc/self/status");
  size_t kib = 0;
  for (char line[256]; fgets(line, sizeof line, status);)
    if (sscanf(line, "VmHWM: %zu", &kib) == 1)
      printf("memory\t%f\n", (double)(kib * 1024 - own) / (double)unit);
  fclose(status);
}

#endif
