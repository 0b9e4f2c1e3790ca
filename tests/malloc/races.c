/* For ThreadSanitizer, which has a malloc of its own. So here the churn's calls are renamed, and
 * so are the drop-in's, whose sources are compiled into this program. */
#include "churn.h"
#include "process.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static struct pool pool;

static void *churn_and_look(void *number) {
  for (size_t round = 0; round < 20; round++) {
    churn(&pool, (size_t)number << 8 | round, 300);
    if (round % 8 == (size_t)number)
      malloc_trim(0);
    CHECK(heap_stats().mapped);
  }
  return NULL;
}

/* In waves, so that threads also start and exit. */
static void check_churn(size_t blocks, size_t least, size_t most, int waves) {
  pool.count = blocks;
  pool.least = least;
  pool.most = most;
  while (waves--)
    run_threads(6, churn_and_look);
  pool_empty(&pool);
  CHECK(!heap_stats().live);
}

SCENARIO(small_blocks) {
  check_churn(500, 0, KIB, 4);
}

SCENARIO(blocks_of_all_sizes) {
  check_churn(100, 0, MIB, 1);
}

SCENARIO(under_a_limit) {
  snug_malloc_set_limit(MIB);
  pool.may_fail = true;
  check_churn(300, 0, 64 * KIB, 1);
}

/* The threads share nothing, so only the allocator can order one's last write to a block before
 * the next owner's first. */
static void *keep_to_itself(void *number) {
  void *blocks[600];
  for (size_t round = 0; round < 40; round++) {
    size_t size = round % 4 ? 64 : 3000 + (size_t)number;
    for (size_t each = 0; each < COUNT(blocks); each++)
      blocks[each] = memset(malloc(size), 1, size);
    for (size_t each = 0; each < COUNT(blocks); each++)
      free(blocks[each]);
  }
  return NULL;
}

SCENARIO(blocks_pass_between_threads_through_the_heap) {
  run_threads(6, keep_to_itself);
}

static _Atomic(void *) queue[256];

static void *produce_or_consume(void *produces) {
  for (size_t each = 0; each < 50000; each++) {
    _Atomic(void *) *place = &queue[each % COUNT(queue)];
    while (!atomic_load_explicit(place, memory_order_acquire) == !produces)
      sched_yield();
    free(atomic_load_explicit(place, memory_order_relaxed));
    atomic_store_explicit(place, produces ? calloc(1, each % 5000) : NULL, memory_order_release);
  }
  return NULL;
}

SCENARIO(one_thread_frees_what_another_allocates) {
  run_threads(2, produce_or_consume);
}
