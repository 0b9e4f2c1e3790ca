/* Reads the trace files that docs/traces.md describes, plain or gzipped. */
#ifndef SNUG_TRACE_READ_H
#define SNUG_TRACE_READ_H

#include "build.h"

/* The first line of a trace in snug's own format is this word and this number. */
#define TRACE_SIGNATURE "snug-trace"
#define TRACE_VERSION 1
/* A comment above the ops that starts with this word gives the size of the program's pointers. */
#define TRACE_POINTER_SIZE "pointer-size"

/* A `path` of "-" is standard input. On failure, returns NULL with a TRACE_ERROR whose message
 * names the file, the line and the cause. */
trace *trace_read(const char *path, GError **error);

/* Whether a file is a trace as far as its first operation. */
bool trace_is_likely(const char *path);

#endif
