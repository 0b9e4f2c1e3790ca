/* Times an allocator on a trace that it is known to pass. Needs only libc and memlib. */
#ifndef SNUG_TRACE_TIMING_H
#define SNUG_TRACE_TIMING_H

#include "allocator.h"

#include <time.h>

/* How long to keep repeating a trace: longer steadies the figures and delays the table. */
#define TIMING_BUDGET_SECONDS 0.03

/* The seconds that one run of the trace takes, making the heap included, as in the
 * lab's drivers. */
typedef struct timing {
  double best;
  double median; /* far above `best` on a noisy machine */
} timing;

/* Repeats the trace for about `budget` seconds, and at least once. Returns zeros if the allocator
 * does not start or memory runs out. */
timing timing_measure(const trace *source, const allocator *subject, double budget);

/* A reading of a clock, in seconds. */
double timing_clock(clockid_t clock);

#endif
