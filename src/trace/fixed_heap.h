/* Finds the smallest fixed buffer in which the region heap completes a trace. */
#ifndef SNUG_TRACE_FIXED_HEAP_H
#define SNUG_TRACE_FIXED_HEAP_H

#include "heap_build.h"
#include "sizing.h"
#include "trace.h"

/* The machine and the build that a buffer is for. */
typedef struct heap_target {
  const heap_build *build;
  unsigned pointer_size; /* 4 or 8 */
  size_t alignment;
} heap_target;

/* Whether the strategy searches lists, and the trace has so many operations and live blocks that
 * their product would set the time. The answer depends on the trace alone, not on the machine. */
bool fixed_heap_is_slow(const trace *source, const strategy_choice *choice);

/* The buffers lie in memlib, which the caller opens. The smallest is also replayed with every
 * check. If that fails, or if no size completes, prints why and returns zeros. */
sizing fixed_heap_size(const trace *source, const strategy_choice *choice,
                       const heap_target *target);

#endif
