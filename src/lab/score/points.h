/* Turns an allocator's results on a set of traces into the lab's points. It does not matter here
 * how the results were obtained. */
#ifndef SNUG_LAB_SCORE_POINTS_H
#define SNUG_LAB_SCORE_POINTS_H

#include "trace/timing.h"

typedef struct trace_result {
  const trace *source;
  char *fault;         /* what went wrong, in one line; NULL if the allocator passed */
  uint64_t heap_bytes; /* at the end of the trace */
  timing seconds;
} trace_result;

/* Both are 0 for a trace that failed. */
double result_utilization(const trace_result *result);
double result_kops(const trace_result *result);

typedef struct points {
  size_t failures;
  /* Over the traces that passed and that count. Utilization is from 0 to 1. */
  double utilization, kops;
  /* All 0 after any failure, as in the lab's drivers. */
  double for_utilization, for_throughput, total;
  /* By their weights, no trace counted for utilization or none for throughput; so all did. */
  bool ignores_weights;
} points;

points points_earned(const trace_result *results, size_t count, const lab_rules *rules,
                     double reference_kops);

/* What the traces that passed would earn alone, times their share of all `count`. */
points points_partial(points earned, size_t count, const lab_rules *rules, double reference_kops);

#endif
