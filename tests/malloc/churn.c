#include "churn.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Of a large block only the ends, and a piece of every page between, are written and read. */
enum { EDGE = 16384, STRIDE = 4096, PIECE = 64 };

uint64_t random_next(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return *state >> 24;
}

size_t random_size(uint64_t *state, size_t least, size_t most) {
  size_t doublings = (size_t)(__builtin_clzl(least | 1) - __builtin_clzl(most));
  size_t ceiling = most >> random_next(state) % (doublings + 1);
  size_t size = ceiling - random_next(state) % (ceiling / 2 + 2);
  /* Every limit inside an allocator is near a power of two. */
  if (random_next(state) % 8 == 0)
    size = ceiling + 24 - random_next(state) % 48;
  return size < least || size > 2 * most ? least : size;
}

static bool is_all(const unsigned char *start, size_t size, unsigned char fill) {
  return !size || (*start == fill && !memcmp(start, start + 1, size - 1));
}

static bool is_filled_from_start(const unsigned char *start, size_t size, unsigned char fill) {
  bool filled = is_all(start, size < EDGE ? size : EDGE, fill);
  for (size_t at = EDGE; at + PIECE <= size; at += STRIDE)
    filled &= is_all(start + at, PIECE, fill);
  return filled;
}

bool is_filled(const void *start, size_t size, unsigned char fill) {
  return is_filled_from_start(start, size, fill) &&
         (size <= EDGE || is_all((const unsigned char *)start + size - EDGE, EDGE, fill));
}

/* Uses all that the allocator says is usable. */
static void adopt(struct block *block, void *start, size_t size, uint64_t *state) {
  CHECK((uintptr_t)start % 16 == 0);
  *block = (struct block){start, malloc_usable_size(start), (unsigned char)random_next(state) | 1};
  CHECK_AT_MOST(size, block->size);
  memset(start, block->fill, block->size < EDGE ? block->size : EDGE);
  for (size_t at = EDGE; at + PIECE <= block->size; at += STRIDE)
    memset(block->start + at, block->fill, PIECE);
  if (block->size > EDGE)
    memset(block->start + block->size - EDGE, block->fill, EDGE);
}

static bool was_refused(struct pool *pool, const void *start) {
  if (start)
    return false;
  CHECK(pool->may_fail && errno == ENOMEM);
  pool->refused++;
  return true;
}

static void create(struct pool *pool, struct block *block, uint64_t *state) {
  size_t size = random_size(state, pool->least, pool->most), kind = random_next(state) % 8;
  size_t alignment = kind ? 1 : (size_t)8 << random_next(state) % 15;
  errno = 0;
  void *start = !kind ? aligned_alloc(alignment, size) : kind < 3 ? calloc(1, size) : malloc(size);
  if (was_refused(pool, start))
    return;
  CHECK((uintptr_t)start % alignment == 0);
  if (kind == 1 || kind == 2)
    CHECK(is_all(start, size, 0));
  adopt(block, start, size, state);
}

static void resize(struct pool *pool, struct block *block, uint64_t *state) {
  size_t size = 1 + (random_next(state) % 2 || block->size > pool->most
                         ? random_size(state, pool->least, pool->most)
                         : block->size / 2 + random_next(state) % block->size);
  errno = 0;
  unsigned char *start = realloc(block->start, size);
  if (was_refused(pool, start))
    return;
  CHECK(size < block->size ? is_filled_from_start(start, size, block->fill)
                           : is_filled(start, block->size, block->fill));
  adopt(block, start, size, state);
}

static void release(struct block *block) {
  errno = EDOM;
  free(block->start);
  CHECK(errno == EDOM);
  *block = (struct block){0};
}

static struct block *take(struct slot *slot) {
  if (atomic_exchange_explicit(&slot->taken, true, memory_order_acquire))
    return NULL;
  CHECK(is_filled(slot->block.start, slot->block.size, slot->block.fill));
  return &slot->block;
}

static void put_back(struct slot *slot) {
  atomic_store_explicit(&slot->taken, false, memory_order_release);
}

/* The pool fills and drains by turns, so that slabs and pages come and go. */
void churn(struct pool *pool, uint64_t seed, size_t calls) {
  for (size_t call = 0; call < calls; call++) {
    struct slot *slot = &pool->slots[random_next(&seed) % pool->count];
    struct block *block = take(slot);
    if (!block)
      continue;
    bool draining = call / (4 * pool->count) % 3 == 2;
    if (!block->start && !draining)
      create(pool, block, &seed);
    else if (block->start && random_next(&seed) % 3 == 0)
      resize(pool, block, &seed);
    else
      release(block);
    put_back(slot);
  }
}

void pool_empty(struct pool *pool) {
  for (struct slot *slot = pool->slots; slot < pool->slots + pool->count; slot++)
    if (take(slot)) {
      release(&slot->block);
      put_back(slot);
    }
}
