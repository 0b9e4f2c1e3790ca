/* A script is a trace in a form that can be edited: any of its calls may be taken out. */
#ifndef SNUG_TRACE_SCRIPT_H
#define SNUG_TRACE_SCRIPT_H

#include "build.h"

/* A script is a GArray of these. */
typedef struct script_call {
  trace_op_kind kind;
  uint32_t id; /* of one block alone, or TRACE_NULL_ID in a free */
  uint32_t size;
  bool is_from_null; /* a realloc that is meant to be given NULL */
} script_call;

GArray *script_new(void);

void script_add(GArray *script, trace_op_kind kind, uint32_t id, uint32_t size);

/* The first `op_count` ops of a trace. */
GArray *script_of(const trace *source, size_t op_count);

/* Where a block's allocation is missing, its realloc becomes a malloc and its free is dropped. Ids
 * and lines are those that the trace has in a file for a stock driver. */
trace *script_trace(const GArray *script, const char *name, const lab_rules *rules);

#endif
