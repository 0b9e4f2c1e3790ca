/* How far a replay's heap may grow. */
#ifndef SNUG_CLI_HEAP_LIMIT_H
#define SNUG_CLI_HEAP_LIMIT_H

#include "trace/trace.h"

#include <glib.h>

/* --heap-limit, and the limit for a trace: that option's, else trace_heap_limit. */
extern const GOptionEntry heap_limit_options[];
uint64_t heap_limit_for_solution(const trace *source, const lab_rules *rules);

/* For our own strategies: that option's, else an ample one. Passing the lab's limit is then a
 * result to show, not a fault; buddy does so on the classic traces. */
uint64_t heap_limit_for_strategy(const trace *source, const lab_rules *rules);

/* Opens memlib for a replay of `source`. On failure, prints why and returns false. */
bool heap_limit_open(const trace *source, uint64_t limit);

#endif
