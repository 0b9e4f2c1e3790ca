/* Tells a working solution which points it loses, to what, and what to try next. */
#ifndef SNUG_LAB_COACH_COACH_H
#define SNUG_LAB_COACH_COACH_H

#include "lab/solution/solution.h"

/* `passes` has a trial with steps for each trace, which the optimized build may have run only in
 * part. */
void coach_print(solution *subject, const GPtrArray *passes);

#endif
