/* Whatever the calls, blocks keep their contents, calloc gives zeros, and nothing is lost. */
#include "churn.h"
#include "process.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static struct pool pool;
static size_t calls_each;

/* CHURN_SEED chooses other calls, for a longer search by hand. In the checked build, reading the
 * statistics checks the whole heap. */
static void *churn_and_trim(void *number) {
  const char *text = getenv("CHURN_SEED");
  uint64_t seed = (text ? strtoul(text, NULL, 10) << 16 : 0) + ((size_t)number << 8);
  for (uint64_t round = 0; round < 2; round++) {
    churn(&pool, seed + round, calls_each / 2);
    CHECK(heap_stats().mapped);
    if (!number)
      malloc_trim(0);
  }
  return NULL;
}

static void *do_nothing(void *unused) {
  return unused;
}

static void check_churn(size_t threads, size_t blocks, size_t least, size_t most, size_t calls) {
  pool.count = blocks;
  pool.least = least;
  pool.most = most;
  calls_each = calls / threads;
  run_threads(threads, do_nothing); /* the C library keeps a block with each thread's stack */
  size_t live = heap_stats().live;
  if (threads == 1)
    churn_and_trim(NULL);
  else
    run_threads(threads, churn_and_trim);
  pool_empty(&pool);
  CHECK_AT_MOST(heap_stats().live, live);
}

SCENARIO(small_blocks) {
  check_churn(1, 20000, 0, KIB, 600000);
}

SCENARIO(small_blocks_among_threads) {
  check_churn(4, 5000, 0, KIB, 600000);
}

SCENARIO(medium_blocks) {
  check_churn(1, 1000, KIB, 64 * KIB, 40000);
}

SCENARIO(large_blocks) {
  check_churn(1, 30, 32 * KIB, 32 * MIB, 800);
}

SCENARIO(all_sizes) {
  check_churn(1, 400, 0, 2 * MIB, 20000);
}

SCENARIO(all_sizes_among_threads) {
  check_churn(4, 200, 0, 4 * MIB, 20000);
}

SCENARIO(all_sizes_among_many_threads) {
  check_churn(32, 500, 0, 128 * KIB, 60000);
}

/* What one range of sizes leaves behind is mixed for the next. */
SCENARIO(shifting_sizes_among_threads) {
  pool.count = COUNT(pool.slots);
  calls_each = 30000;
  for (size_t most = 64; most <= 4 * KIB; most *= 2) {
    pool.least = most / 2;
    pool.most = most;
    run_threads(3, churn_and_trim);
  }
  pool_empty(&pool);
  CHECK_AT_MOST(heap_stats().live, 4 * KIB);
}

SCENARIO(all_sizes_under_a_limit) {
  snug_malloc_set_limit(4 * MIB);
  pool.may_fail = true;
  check_churn(3, 2000, 0, 256 * KIB, 30000);
  CHECK(pool.refused);
}

/* Every byte is dirtied, and read, which the churn does not do for large blocks. */
SCENARIO(calloc_gives_zeros_from_pages_purged_or_not) {
  static const char zeros[MIB + KIB];
  static char *blocks[700];
  uint64_t state = 1;
  for (int round = 0; round < 6; round++) {
    for (size_t each = 0; each < COUNT(blocks); each++) {
      size_t size = random_size(&state, 512, MIB);
      if (blocks[each])
        continue;
      CHECK((blocks[each] = calloc(size, 1)) && !memcmp(blocks[each], zeros, size));
      memset(blocks[each], 0xff, malloc_usable_size(blocks[each]));
    }
    for (size_t each = 0; each < COUNT(blocks); each++) {
      if (random_next(&state) % 4) {
        free(blocks[each]);
        blocks[each] = NULL;
      }
      if (round % 2 && each == COUNT(blocks) / 2)
        malloc_trim(0);
    }
  }
}
