/* Traces for what a course's own leave out. Each is named by its `path`. */
#ifndef SNUG_LAB_CHECK_CASES_H
#define SNUG_LAB_CHECK_CASES_H

#include "trace/build.h"

/* Corner cases and seeded random traces, which a solution must pass. */
GPtrArray *cases_required(const lab_rules *rules, uint32_t seed);

/* Calls on which the generation sets no rule. Any request in them may be answered with NULL. */
GPtrArray *cases_optional(const lab_rules *rules);

/* A few plain calls, from which a solution's layout and habits are learned: a row of
 * CASES_ROW blocks of rising size, frees of the second and the fourth, and a realloc of the third.
 */
enum { CASES_ROW = 5 };
trace *cases_training(const lab_rules *rules);

#endif
