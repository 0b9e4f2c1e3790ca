/* Bringing pages in before the program touches them, where it is sure to: in one
 * call or as a huge page, in place of a fault on each. */
#ifndef SNUG_PREPARE_H
#define SNUG_PREPARE_H

#include "area.h"

#pragma GCC visibility push(hidden)

enum {
  DENSE_BLOCK = 32 * 1024 + ALIGNMENT, /* programs write to all of a block this small */
  LARGE_BLOCK = 4 * 1024 * 1024        /* one this large holds a huge page wherever it is */
};

/* If the next dense blocks cut at `free` would fault, how far to prepare; else 0. */
uint32_t prepare_wanted(const struct area *area, uint32_t free);
void prepare_ahead(struct area *area, uint32_t free, uint32_t free_end);

/* For a large block that was just cut, before pages_take. */
void prepare_large(struct area *area, uint32_t block, uint32_t next);

#pragma GCC visibility pop

#endif
