/* Synthetic traces. A workload, a seed and a length give the same trace on every machine. */
#ifndef SNUG_TRACE_GENERATE_H
#define SNUG_TRACE_GENERATE_H

#include "build.h"

typedef struct generator generator;

typedef struct trace_workload {
  const char *name;
  void (*round)(generator *state); /* adds some ops; repeated until the trace is long enough */
} trace_workload;

/* Ends in a row with no name. */
extern const trace_workload trace_workloads[];

/* NULL if no workload has that name. */
const trace_workload *trace_workload_named(const char *name);

/* A trace of exactly `op_count` ops, from 2 to TRACE_MAX_OPS, that frees every block. */
trace *trace_generate(const trace_workload *workload, uint32_t seed, size_t op_count);

#endif
