/* The region heap as a replay's allocator. */
#ifndef SNUG_TRACE_REGION_ALLOCATOR_H
#define SNUG_TRACE_REGION_ALLOCATOR_H

#include "allocator.h"

#include <snug/heap.h>

/* A heap that grows in memlib; its replay's `heap` is the snug_heap. Sets the source in `config`,
 * which must outlive the allocator. */
allocator region_allocator(snug_heap_config *config);

#endif
