/* Seeded random calls of every kind, with each block's contents verified whenever it is touched.
 * Any number of threads may churn one pool, and so resize and free each other's blocks. */
#ifndef SNUG_TESTS_MALLOC_CHURN_H
#define SNUG_TESTS_MALLOC_CHURN_H

#include "scenario.h"

struct block {
  unsigned char *start;
  size_t size;
  unsigned char fill;
};

struct pool {
  size_t count;           /* how many of the slots are used */
  size_t least, most;     /* sizes are spread evenly over the powers of two between these */
  bool may_fail;          /* whether NULL with ENOMEM is allowed */
  _Atomic size_t refused; /* how often that happened */
  struct slot {
    _Atomic bool taken; /* by a thread, for one call */
    struct block block;
  } slots[20000];
};

uint64_t random_next(uint64_t *state);
size_t random_size(uint64_t *state, size_t least, size_t most);

/* Looks at all of a small block, and at both ends and every page of a large one. */
bool is_filled(const void *start, size_t size, unsigned char fill);

void churn(struct pool *pool, uint64_t seed, size_t calls);

/* Verifies and frees every block that no thread is working on. */
void pool_empty(struct pool *pool);

#endif
