/* Compares the results of candidates that have been raced. The baseline is the C library. */
#ifndef SNUG_PROFILE_COMPARE_COMPARISON_H
#define SNUG_PROFILE_COMPARE_COMPARISON_H

#include "candidate.h"

double candidate_median(const candidate *self, metric which);

/* Of the medians; 1 if the baseline's is 0. */
double candidate_ratio(const candidate *self, const candidate *baseline, metric which);

bool candidates_are_within_noise(const candidate *a, const candidate *b, metric which);

/* Names what changed under this allocator although it never varies under the baseline; or NULL. */
const char *candidate_fault(const candidate *self, const candidate *baseline);

#endif
