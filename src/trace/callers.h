/* The comments of a trace that say which code made each request. They are comments so that the
 * file stays one of format 1, which any reader of that can open. docs/traces.md describes them. */
#ifndef SNUG_TRACE_CALLERS_H
#define SNUG_TRACE_CALLERS_H

#include "call_tree.h"

#include <stdbool.h>
#include <stdio.h>

/* All zeros is a trace that has declared no callers so far. */
typedef struct callers_reader {
  call_tree *tree;
  uint32_t current; /* the stack of the requests that follow */
} callers_reader;

/* Takes any comment, without its #, and may change it. */
bool callers_read(callers_reader *self, char *comment, GError **error);

/* All zeros is a trace that has no such comment yet. */
typedef struct callers_writer {
  uint32_t frames_written, current;
} callers_writer;

/* Goes before the first op. */
void callers_write_header(FILE *stream);

/* Says that the requests that follow come from a stack, and first defines any new frames. */
void callers_write(callers_writer *self, const call_tree *tree, uint32_t stack, FILE *stream);

#endif
