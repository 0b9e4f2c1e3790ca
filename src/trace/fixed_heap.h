/* Finds the smallest fixed buffer in which the region heap completes a trace. */
#ifndef SNUG_TRACE_FIXED_HEAP_H
#define SNUG_TRACE_FIXED_HEAP_H

#include "sizing.h"
#include "strategies.h"
#include "trace.h"

/* The buffers lie in memlib, which the caller opens. The smallest is also replayed with every
 * check. If that fails, or if no size completes, prints why and returns zeros. */
sizing fixed_heap_size(const trace *source, const strategy_choice *choice, size_t alignment);

#endif
