/* Direct blocks: those with a mapping of their own. They have no header; a table
 * has their sizes, so a pointer that is not ours is never read through. */
#ifndef SNUG_DIRECT_H
#define SNUG_DIRECT_H

#include "lock.h"

#pragma GCC visibility push(hidden)

extern struct lock direct_lock;

/* Whether a new block, or one that realloc must move, is better off direct. */
bool direct_suits(size_t bytes, bool is_growing);

/* Zeroed. */
void *direct_alloc(size_t bytes, size_t alignment);

/* These abort on a pointer that is not a direct block's. */
void direct_free(void *pointer);
size_t direct_size(const void *pointer);
void *direct_resize(void *pointer, size_t bytes);

struct direct_totals {
  size_t blocks, bytes, resident;
};

struct direct_totals direct_count(bool with_resident);

#pragma GCC visibility pop

#endif
