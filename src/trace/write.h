/* Writes traces as text. The caller checks the stream for errors. */
#ifndef SNUG_TRACE_WRITE_H
#define SNUG_TRACE_WRITE_H

#include "trace.h"

#include <stdio.h>

/* Room for the longest line of an op, with its terminator. */
enum { TRACE_OP_TEXT_SIZE = 40 };

/* The op at `index` as its file has it, such as "a 17 2040". Returns `text`. */
char *trace_op_text(const trace *self, size_t index, char text[TRACE_OP_TEXT_SIZE]);

/* In snug's own format, which loses no op. `comment` is one line, or NULL. */
void trace_write(const trace *self, const char *comment, FILE *stream);

/* The same in parts, for a trace that is not in memory. */
void trace_write_header(const char *comment, unsigned pointer_size, FILE *stream);
void trace_write_op(trace_op op, uint32_t id, FILE *stream);

/* For a stock driver, with only the calls that all of them can replay. Returns how many ops had
 * to be changed or dropped. */
size_t trace_write_for_driver(const trace *self, const lab_rules *rules, FILE *stream);

#endif
