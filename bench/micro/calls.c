/* Nanoseconds per call of each entry point, for sizes from 8 bytes to 1 GiB. */
#include "load.h"
#include "operators.h"

#include <sys/wait.h>
#include <unistd.h>

enum {
  /* Calls between two readings of the clock: more hide its cost, and keep more blocks live. */
  MAX_BATCH = 256,
  MAX_BATCH_BYTES = 16 << 20,
  /* Per figure: longer is steadier. */
  DURATION_NANOSECONDS = 10 * 1000 * 1000,
  WARM_UP_ROUNDS = 3,
  MAX_SIZE = 1 << 30,
  CACHE_LINE = 64,
};

typedef enum call { MALLOC, FREE, CALLOC, REALLOC, ALIGNED, NEW, DELETE, HALF, NOTHING } call;

/* The three steps of a batch's life, of which the middle one is timed. */
static const struct {
  const char *name;
  call before, timed, after;
} plans[] = {
    {"malloc", NOTHING, MALLOC, FREE},   {"free", MALLOC, FREE, NOTHING},
    {"calloc", NOTHING, CALLOC, FREE},   {"realloc", HALF, REALLOC, FREE},
    {"aligned", NOTHING, ALIGNED, FREE}, {"new", NOTHING, NEW, DELETE},
    {"delete", NEW, DELETE, NOTHING},
};

static void *aligned(size_t size) {
  void *block = NULL;
  return posix_memalign(&block, CACHE_LINE, size) == 0 ? block : NULL;
}

static void apply(call which, void **blocks, size_t count, size_t size) {
  for (void **block = blocks; which != NOTHING && block < blocks + count; block++) {
    if (which == FREE)
      free(*block);
    else if (which == DELETE)
      operator_delete(*block, size);
    else if (which == HALF)
      *block = new_block(size / 2);
    else
      *block = touch(which == MALLOC    ? malloc(size)
                     : which == CALLOC  ? calloc(1, size)
                     : which == REALLOC ? realloc(*block, size)
                     : which == ALIGNED ? aligned(size)
                                        : operator_new(size),
                     size);
  }
}

/* Nanoseconds per call, over batches that fill the duration. */
static double time_batches(size_t plan, size_t size) {
  static void *blocks[MAX_BATCH];
  size_t count = MAX_BATCH;
  while (count > 1 && count * size > MAX_BATCH_BYTES)
    count /= 2;
  int64_t deadline = nanoseconds() + DURATION_NANOSECONDS, spent = 0, batches = 0;
  do {
    apply(plans[plan].before, blocks, count, size);
    int64_t start = nanoseconds();
    apply(plans[plan].timed, blocks, count, size);
    spent += nanoseconds() - start;
    apply(plans[plan].after, blocks, count, size);
    batches++;
  } while (nanoseconds() < deadline);
  return (double)spent / (double)batches / (double)count;
}

/* A batch of large blocks can fill the duration alone, and the first few fault their pages in. */
static double measure(size_t plan, size_t size) {
  for (int round = 0; round < WARM_UP_ROUNDS; round++)
    time_batches(plan, size);
  return time_batches(plan, size);
}

/* In a process of its own, so that no figure depends on the heap that another left. */
static void report(size_t plan, unsigned size_bits) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
  if (fork() == 0) {
    double cost = measure(plan, (size_t)1 << size_bits);
    printf("%s, %u %s\t%f\n", plans[plan].name, 1u << size_bits % 10, units[size_bits / 10], cost);
    exit(EXIT_SUCCESS);
  }
  int status;
  if (wait(&status) < 0 || status != 0)
    errx(EXIT_FAILURE, "%s of %zu bytes failed", plans[plan].name, (size_t)1 << size_bits);
}

int main(void) {
  for (size_t plan = 0; plan < sizeof plans / sizeof *plans; plan++)
    for (unsigned bits = 3; (size_t)1 << bits <= MAX_SIZE; bits += 3)
      report(plan, bits);
  return EXIT_SUCCESS;
}
