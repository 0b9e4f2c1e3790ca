/* A free block in a cache or a slab holds a key in its second word, until it is handed out. So the
 * fast path of free can suspect a double free with one load. */
#ifndef SNUG_KEY_H
#define SNUG_KEY_H

#include "os.h"

static SNUG_HOT uintptr_t block_key(const void *block) {
  return (uintptr_t)block ^ os_secret;
}

static SNUG_HOT bool block_has_key(const void *block) {
  return ((const uintptr_t *)block)[1] == block_key(block);
}

static SNUG_HOT void *block_set_key(void *block) {
  ((uintptr_t *)block)[1] = block_key(block);
  return block;
}

static SNUG_HOT void *block_clear_key(void *block) {
  ((uintptr_t *)block)[1] = 0;
  return block;
}

#endif
