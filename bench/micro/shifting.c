/* Usage: bench_shifting WORKLOAD CAP_MIB THREADS. A program whose sizes change.
 *
 * Workloads 1 to 8 are those of Rumble, Kejriwal and Ousterhout, "Log-structured Memory for
 * DRAM-based Storage" (FAST 2014). A phase allocates and fills five times the cap, and frees blocks
 * at random to stay under it; a share is freed at random between the two phases. In workload 9, six
 * phases each allocate the cap, in sizes that rise by half, and a random tenth of each survives.
 * Threads have equal shares of the cap. It prints the peak RSS, less the table of blocks, over the
 * peak of the live bytes. */
#include "load.h"

#include <string.h>

static const struct workload {
  size_t least, most, freed_percent, next_least, next_most;
} workloads[] = {
    {100, 100, 0, 0, 0},          {100, 100, 0, 130, 130},    {100, 100, 90, 130, 130},
    {100, 150, 0, 200, 250},      {100, 150, 90, 200, 250},   {100, 200, 50, 1000, 2000},
    {1000, 2000, 90, 1500, 2500}, {50, 150, 90, 5000, 15000},
};

enum { LEAST_SIZE = 40, RISING_PHASES = 6 };

static size_t number, cap;
static _Atomic size_t peaks, tables;
static pthread_barrier_t phase_end;

/* Each block starts with its size. */
struct store {
  uint32_t **blocks;
  size_t count, most_count, live, peak;
  uint64_t seed;
};

/* Frees one of the blocks from `first` on. */
static void evict(struct store *store, size_t first) {
  uint32_t **block = &store->blocks[first + draw(&store->seed, store->count - first)];
  store->live -= **block; /* NOLINT(clang-analyzer-unix.Malloc): a freed one has left the table */
  free(*block);
  *block = store->blocks[--store->count];
}

static void fill(struct store *store, size_t total, size_t least, size_t most, size_t limit) {
  for (size_t done = 0, size; done < total; done += size) {
    size = least + draw(&store->seed, most - least + 1);
    while (store->live + size > limit)
      evict(store, 0);
    uint32_t *block = memset(new_block(size), 1, size);
    *block = (uint32_t)size;
    store->blocks[store->count++] = block;
    store->most_count = store->count > store->most_count ? store->count : store->most_count;
    store->live += size;
    store->peak = store->live > store->peak ? store->live : store->peak;
  }
  pthread_barrier_wait(&phase_end);
}

static void thin_out(struct store *store, size_t first, size_t percent) {
  for (size_t left = (store->count - first) * percent / 100; left--;)
    evict(store, first);
}

static void *work(void *own) {
  struct store store = {outside_heap(2 * cap / LEAST_SIZE * sizeof(void *)), .seed = (size_t)own};
  if (number <= sizeof workloads / sizeof *workloads) {
    const struct workload *workload = &workloads[number - 1];
    fill(&store, 5 * cap, workload->least, workload->most, cap);
    thin_out(&store, 0, workload->freed_percent);
    if (workload->next_least)
      fill(&store, 5 * cap, workload->next_least, workload->next_most, cap);
  } else {
    for (size_t phase = 0, least = 48; phase < RISING_PHASES; phase++, least += least / 2) {
      size_t first = store.count;
      fill(&store, cap, least, least + least / 2, SIZE_MAX);
      thin_out(&store, first, 90);
    }
  }
  peaks += store.peak;
  tables += store.most_count * sizeof *store.blocks;
  return NULL;
}

int main(int argc, char **argv) {
  size_t threads = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
  if (!threads || (number = strtoul(argv[1], NULL, 10)) - 1 >= 9 ||
      (cap = strtoul(argv[2], NULL, 10) * MIB / threads) < MIB)
    errx(EXIT_FAILURE, "expected a workload from 1 to 9, a cap in MiB, and a number of threads");
  pthread_barrier_init(&phase_end, NULL, (unsigned)threads);
  run_threads(threads, work);
  print_peak(tables, peaks);
  return EXIT_SUCCESS;
}
