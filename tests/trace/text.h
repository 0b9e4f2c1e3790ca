/* Traces to and from strings, for tests. */
#ifndef SNUG_TESTS_TRACE_TEXT_H
#define SNUG_TESTS_TRACE_TEXT_H

#include "trace/read.h"

/* Reads bytes as standard input, so that messages call the file "-". */
trace *trace_from_bytes(const void *bytes, size_t size, GError **error);

/* Aborts if the text is no trace. */
trace *trace_from_text(const char *text);

/* For that stock driver, or in snug's format if `rules` is NULL. */
char *trace_to_text(const trace *source, const lab_rules *rules);

#endif
