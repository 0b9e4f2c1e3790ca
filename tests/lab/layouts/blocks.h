/* The boundary tags that the three layouts share. Each says what a tag is before it includes this,
 * and supplies an index of free blocks after. The tests paste this file in, to get one mm.c.
 *
 * A block is named by its payload, which lies between two equal tags: its size, plus 1 if used. */
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

#define TAG sizeof(tag)
#define AT(address) (*(tag *)(address))
#define ROUND_UP(size) (((size) + 2 * TAG - 1) / (2 * TAG) * (2 * TAG))
#define GROWTH 512

static char *first_block;

static void index_reset(void);
static void index_add(char *block);
static void index_remove(char *block);
static char *index_find(size_t size);

static size_t size_of(char *block) {
  return AT(block - TAG) & ~(tag)7;
}

static int is_used(char *block) {
  return AT(block - TAG) & 1;
}

static char *after(char *block) {
  return block + size_of(block);
}

static void mark(char *block, size_t size, int used) {
  AT(block - TAG) = (tag)size | (tag)used;
  AT(after(block) - 2 * TAG) = (tag)size | (tag)used;
}

static char *merge(char *block, size_t size) {
  char *next = block + size;
  if (!is_used(next)) {
    index_remove(next);
    size += size_of(next);
  }
  if (!(AT(block - 2 * TAG) & 1)) {
    block -= AT(block - 2 * TAG);
    index_remove(block);
    size += size_of(block);
  }
  mark(block, size, 0);
  index_add(block);
  return block;
}

static char *grow(size_t size) {
  char *block = mem_sbrk((int)size);
  if (block == (char *)-1)
    return NULL;
  AT(block + size - TAG) = 1;
  return merge(block, size);
}

static int start(void) {
  char *base = mem_sbrk(2 * TAG);
  AT(base) = 1;
  AT(base + TAG) = 1;
  first_block = base + 2 * TAG;
  index_reset();
  return 1;
}

void *mm_malloc(size_t size) {
  if (size == 0 || size > INT32_MAX / 2)
    return NULL;
  size_t need = ROUND_UP(size + 2 * TAG);
  if (need < MIN_BLOCK)
    need = MIN_BLOCK;
  char *block = index_find(need);
  if (!block && !(block = grow(need < GROWTH ? GROWTH : need)))
    return NULL;
  index_remove(block);
  size_t rest = size_of(block) - need;
  if (rest >= MIN_BLOCK) {
    mark(block, need, 1);
    mark(after(block), rest, 0);
    index_add(after(block));
  } else {
    mark(block, need + rest, 1);
  }
  return block;
}

void mm_free(void *block) {
  if (block)
    merge(block, size_of(block));
}

void *mm_realloc(void *block, size_t size) {
  if (!block)
    return mm_malloc(size);
  size_t kept = size_of(block) - 2 * TAG;
  void *moved = mm_malloc(size);
  if (moved)
    memcpy(moved, block, size < kept ? size : kept);
  if (moved || size == 0)
    mm_free(block);
  return moved;
}
