/* Says in words what a replay found. */
#ifndef SNUG_TRACE_FAULT_H
#define SNUG_TRACE_FAULT_H

#include "replay.h"

/* The place of an op, such as `app.rep:12: "a 3 100"`; for op_count, the end of the trace. */
char *fault_place(const trace *source, size_t op);

/* The cause, such as "the block at 0x124 is not aligned to 8 bytes". */
char *fault_cause(const trace *source, const replay_fault *fault);

/* Both, as one line. The caller frees each of these strings. */
char *fault_text(const trace *source, const replay_fault *fault);

#endif
