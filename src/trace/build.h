/* Makes a trace from calls that name their blocks by id, and refuses any that is inconsistent. */
#ifndef SNUG_TRACE_BUILD_H
#define SNUG_TRACE_BUILD_H

#include "trace.h"

#include <glib.h>

#define TRACE_ERROR (trace_error_quark())
GQuark trace_error_quark(void);

typedef enum trace_error_code {
  TRACE_ERROR_INVALID,  /* unreadable, malformed, or past a limit */
  TRACE_ERROR_EMULATED, /* a request is over TRACE_MAX_SIZE: the trace is for an emulated heap */
} trace_error_code;

/* One line of a trace file. */
typedef struct trace_call {
  trace_op_kind kind;
  uint32_t id;
  uint64_t size;
  uint64_t alignment; /* for TRACE_ALIGNED; else 0 */
  uint32_t line;
  bool changes_id; /* for TRACE_REALLOC: the block is known by `new_id` from here on */
  uint32_t new_id;
} trace_call;

typedef struct trace_builder trace_builder;

trace_builder *trace_builder_new(void);
bool trace_builder_add(trace_builder *builder, trace_call call, GError **error);

/* Frees the builder and returns what it has built. */
trace *trace_builder_end(trace_builder *builder, const char *path);

void trace_free(trace *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trace, trace_free)

/* Sets a TRACE_ERROR_INVALID and returns false. */
bool trace_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
