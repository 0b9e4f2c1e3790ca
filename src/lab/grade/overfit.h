/* How much of a solution's utilization comes from knowing the sizes in the traces. */
#ifndef SNUG_LAB_GRADE_OVERFIT_H
#define SNUG_LAB_GRADE_OVERFIT_H

#include "roster.h"

/* Copies of the traces, with every size made smaller in one and larger in another. */
GPtrArray *overfit_traces(const GPtrArray *traces);

/* Sets the overfit of a submission that has passed, or a remark if it fails on a copy. */
void overfit_measure(submission *self, const GPtrArray *scaled);

#endif
