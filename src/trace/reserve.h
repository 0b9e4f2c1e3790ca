/* Reserves the memory for a replay in the command's own process. */
#ifndef SNUG_TRACE_RESERVE_H
#define SNUG_TRACE_RESERVE_H

#include "trace.h"

/* Opens memlib for a heap of up to `limit` bytes, or for an ample one if that is 0. The lab's limit
 * does not apply here: that one of snug's strategies passes it is a result to show, not a fault. On
 * failure, prints why and returns false. */
bool reserve_heap(const trace *source, size_t alignment, uint64_t limit);

#endif
