/* Searches for the smallest buffer in which a trace completes.
 *
 * A larger buffer changes where blocks go, so it can fail where a smaller one succeeds, and
 * bisection finds only some edge between the two. The search therefore also tries sizes on both
 * sides of that edge. Every size that it reports has been tried. */
#ifndef SNUG_TRACE_SIZING_H
#define SNUG_TRACE_SIZING_H

#include <stdbool.h>
#include <stdint.h>

typedef struct sizing_problem {
  bool (*completes)(void *context, uint64_t size);
  void *context;
  uint64_t too_small; /* no size up to this completes */
  uint64_t limit;     /* the largest size to try */
  uint64_t step;      /* only multiples of this are tried */
  unsigned probes;    /* sizes to try on each side of the edge */
} sizing_problem;

typedef struct sizing {
  uint64_t smallest;     /* 0 if no size was found */
  bool is_exact;         /* every smaller size was tried */
  uint64_t last_failure; /* the largest size over `smallest` that was seen to fail, or 0 */
  uint64_t suggested;    /* a round size, with a margin over both; 0 if none was found */
} sizing;

sizing sizing_search(const sizing_problem *problem);

#endif
