/* Usage: bench_ordinary [PATTERN FACTOR]. Runs a pattern that glibc serves well and fast allocators
 * often do not, and prints its peak RSS; or lists the patterns. The factor multiplies the size of
 * the pattern's blocks and divides their number, so that a result does not rest on one size. */
#include "load.h"

#include <malloc.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define KIB ((size_t)1024)

static double factor;

static _Noreturn void finish(void) {
  print_peak(0, MIB);
  exit(EXIT_SUCCESS);
}

static size_t larger(size_t size) {
  return (size_t)((double)size * factor);
}

static size_t fewer(size_t count) {
  return (size_t)((double)count / factor);
}

/* A block whose first `used` bytes are written. */
static char *used_block(size_t size, size_t used) {
  return memset(touch(malloc(size), 1), 1, used);
}

static char *filled_block(size_t size) {
  return used_block(size, size);
}

static void **filled_table(size_t count, size_t size) {
  void **table = outside_heap(count * sizeof *table);
  for (size_t each = 0; each < count; each++)
    table[each] = filled_block(size);
  return table;
}

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the patterns keep their blocks to the end */
static void records_with_buffers(void) {
  for (size_t left = fewer(4000); left--;) {
    filled_block(2000);
    used_block(larger(256 * KIB), 100);
  }
}

static void connections(void) {
  for (size_t left = fewer(10000); left--;) {
    filled_block(700);
    used_block(larger(32 * KIB), 200);
    used_block(larger(32 * KIB), 200);
  }
}

static void stacks(void) {
  size_t size = larger(8 * MIB), used = 160 * KIB;
  for (size_t left = fewer(200); left--;)
    memset(used_block(size, 0) + size - used, 1, used);
}

static void hot_buffer_after_a_phase(void) {
  size_t count = fewer(1000);
  void **table = new_table(count);
  for (size_t each = 0; each < count; each++) {
    table[each] = filled_block(larger(100 * KIB));
    filled_block(2000);
  }
  free_table(table, count);
  for (size_t left = count; left--;)
    free(filled_block(larger(4 * MIB)));
}

static void recurring_buffer(void) {
  for (size_t left = fewer(150); left--;)
    free(filled_block(larger(28 * MIB)));
}

static void rebuilt_heap(void) {
  size_t size = larger(4000), count = 100 * MIB / size;
  for (int round = 0; round < 20; round++) {
    void **table = filled_table(count, size);
    if (!round)
      filled_block(size);
    for (size_t each = 0; each < count; each++)
      free(table[each]);
    munmap(table, count * sizeof *table);
  }
}

static void sparse_calloc(void) {
  filled_table(600 * MIB / (64 * KIB), 64 * KIB);
  for (int round = 0; round < 100; round++)
    free(touch(calloc(1, larger(256 * MIB)), 1));
}

static void doubled_buffer(void) {
  for (size_t left = 600; left--;)
    used_block(MIB, 0);
  size_t size = larger(200 * MIB);
  free(touch(realloc(filled_block(size), 2 * size), 1));
}

static void frequent_trims(void) {
  for (int round = 0; round < 2000; round++) {
    void *blocks[40];
    for (size_t each = 0; each < 40; each++)
      blocks[each] = filled_block(larger(32 + 8 * each));
    for (size_t each = 0; each < 40; each++)
      free(blocks[each]);
    malloc_trim(0);
  }
}

static pthread_barrier_t asleep;
static bool threads_exit;

static void *work_and_sleep(void *number) {
  void *blocks[100];
  uint64_t seed = (uintptr_t)number;
  for (size_t each = 0; each < 100; each++)
    blocks[each] = filled_block(1 + draw(&seed, larger(2000)));
  for (size_t each = 0; each < 100; each++)
    free(blocks[each]);
  if (pthread_barrier_wait(&asleep) != 0 && !threads_exit)
    finish();
  if (!threads_exit)
    pause();
  return NULL;
}

static void sleeping_threads(void) {
  size_t count = factor > 1 ? fewer(4000) : 4000; /* many systems allow few more */
  pthread_barrier_init(&asleep, NULL, (unsigned)count);
  run_threads(count, work_and_sleep);
}

static void exiting_threads(void) {
  threads_exit = true;
  sleeping_threads();
}

static void falling_sizes(void) {
  for (size_t size = 1024; size >= 64; size -= 64) {
    size_t count = 40 * MIB / larger(size);
    void **table = filled_table(count, larger(size));
    for (size_t each = 0; each < count; each++)
      if (each % 20)
        free(table[each]);
    munmap(table, count * sizeof *table);
  }
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */

static const struct {
  const char *name;
  void (*run)(void);
} patterns[] = {{"records-with-buffers", records_with_buffers},
                {"connections", connections},
                {"stacks", stacks},
                {"hot-buffer-after-a-phase", hot_buffer_after_a_phase},
                {"recurring-buffer", recurring_buffer},
                {"rebuilt-heap", rebuilt_heap},
                {"sparse-calloc", sparse_calloc},
                {"doubled-buffer", doubled_buffer},
                {"frequent-trims", frequent_trims},
                {"sleeping-threads", sleeping_threads},
                {"exiting-threads", exiting_threads},
                {"falling-sizes", falling_sizes}};

int main(int argc, char **argv) {
  factor = argc == 3 ? strtod(argv[2], NULL) : 0;
  for (size_t each = 0; each < sizeof patterns / sizeof *patterns; each++)
    if (argc == 1) {
      puts(patterns[each].name);
    } else if (factor > 0 && strcmp(argv[1], patterns[each].name) == 0) {
      patterns[each].run();
      finish();
    }
  if (argc > 1)
    errx(EXIT_FAILURE, "expected a pattern and a factor");
  return EXIT_SUCCESS;
}
