/* The slowest calls: times each malloc and free while a heap of mixed sizes fills and churns. Every
 * figure includes one reading of the clock, and those of malloc a write to each end of the block.
 */
#include "load.h"

enum { LIVE_BLOCKS = 50 * 1000, CALLS = 1000 * 1000, OCTAVES = 10 };

static int ascending(const void *a, const void *b) {
  int64_t difference = *(const int64_t *)a - *(const int64_t *)b;
  return (difference > 0) - (difference < 0);
}

static void print_percentiles(const char *name, int64_t *times) {
  static const double percentiles[] = {50, 99, 99.9, 99.99};
  qsort(times, CALLS, sizeof *times, ascending);
  for (size_t i = 0; i < sizeof percentiles / sizeof *percentiles; i++)
    printf("%s, p%g\t%f\n", name, percentiles[i],
           (double)times[(size_t)(CALLS * percentiles[i] / 100)]);
}

/* A heap that only grows: the worst case for page faults. */
static void time_growth(int64_t *times, const char *name, unsigned octaves) {
  uint64_t seed = 1;
  for (size_t i = 0; i < CALLS; i++) {
    size_t size = draw_size(&seed, octaves);
    int64_t start = nanoseconds();
    new_block(size);
    times[i] = nanoseconds() - start;
  }
  print_percentiles(name, times);
}

int main(void) {
  static int64_t mallocs[CALLS], frees[CALLS];
  void **table = new_table(LIVE_BLOCKS);
  uint64_t seed = 1;
  for (size_t i = 0; i < CALLS; i++) {
    void **slot = &table[draw(&seed, LIVE_BLOCKS)], *old = *slot;
    size_t size = draw_size(&seed, OCTAVES);
    int64_t start = nanoseconds();
    free(old);
    int64_t freed = nanoseconds();
    *slot = new_block(size);
    mallocs[i] = nanoseconds() - freed;
    frees[i] = freed - start;
  }
  print_percentiles("malloc", mallocs);
  print_percentiles("free", frees);
  time_growth(mallocs, "growing, to 64 B", 3);
  time_growth(mallocs, "growing, to 1 KiB", 7);
  free_table(table, LIVE_BLOCKS);
  return EXIT_SUCCESS;
}
