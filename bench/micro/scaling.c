/* Usage: bench_scaling BLOCKS. Nanoseconds per operation with that many small blocks live. */
#include "load.h"

enum {
  /* Blocks of 8 to 31 bytes, so that a hundred million fit in a few gigabytes. */
  OCTAVES = 2,
  /* Per figure, at least: a small heap is filled and emptied again until it has done as many. */
  OPERATIONS = 2 * 1000 * 1000,
};

int main(int argc, char **argv) {
  size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0, done = 0;
  if (!count)
    errx(EXIT_FAILURE, "expected a number of blocks");
  void **table = new_table(count);
  uint64_t seed = 1;
  int64_t filling = 0, churning = 0, emptying = 0;
  size_t replacements = count < OPERATIONS ? count : OPERATIONS, replaced = 0;
  for (; done < OPERATIONS; done += count, replaced += replacements) {
    int64_t start = nanoseconds();
    for (size_t i = 0; i < count; i++)
      table[i] = new_block(draw_size(&seed, OCTAVES));
    int64_t filled = nanoseconds();
    churn(table, count, replacements, OCTAVES, &seed);
    int64_t churned = nanoseconds();
    for (size_t i = 0; i < count; i++)
      free(table[i]);
    emptying += nanoseconds() - churned;
    churning += churned - filled;
    filling += filled - start;
  }
  free(table);
  printf("fill\t%f\nreplace\t%f\nempty\t%f\n", (double)filling / (double)done,
         (double)churning / (double)replaced, (double)emptying / (double)done);
  return EXIT_SUCCESS;
}
