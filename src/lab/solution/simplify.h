/* Takes out of a trace the calls that a solution's generation never has to handle. */
#ifndef SNUG_LAB_SOLUTION_SIMPLIFY_H
#define SNUG_LAB_SOLUTION_SIMPLIFY_H

#include "trace/trace.h"

#include <glib.h>

/* The classic driver never passes NULL or a size of 0, and recorded programs do. Under its rules,
 * this turns each such op into the plain malloc or free that it amounts to, or drops it. */
void simplify_trace(trace *source, const lab_rules *rules);

void simplify_traces(const GPtrArray *traces, const lab_rules *rules);

#endif
