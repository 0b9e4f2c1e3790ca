/* Traces for what a course's own leave out. Each is named by its `path`. */
#ifndef SNUG_LAB_CHECK_CASES_H
#define SNUG_LAB_CHECK_CASES_H

#include "trace/build.h"

/* Corner cases and seeded random traces, which a solution must pass. */
GPtrArray *cases_required(const lab_rules *rules, uint32_t seed);

/* Calls on which the generation sets no rule. Any request in them may be answered with NULL. */
GPtrArray *cases_optional(const lab_rules *rules);

#endif
