/* What check.c offers to the calls that must not trust a heap. */
#ifndef SNUG_CHECK_H
#define SNUG_CHECK_H

#include "control.h"

/* snug_heap_check for a caller that holds the lock. The first segment counts `direct_bytes` as used
 * that are in none of its blocks. */
snug_heap_fault snug_check_segments(const snug_heap *first, size_t direct_bytes);

#endif
