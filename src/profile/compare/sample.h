/* Statistics of repeated measurements. They go by rank, so that a run which something else on the
 * machine disturbed counts no more than any other. A sample is a non-empty array of doubles. */
#ifndef SNUG_PROFILE_COMPARE_SAMPLE_H
#define SNUG_PROFILE_COMPARE_SAMPLE_H

#include <glib.h>
#include <stdbool.h>

double sample_median(GArray *sample);

/* Half the range of the middle half of the values, as a share of the median. */
double sample_spread(GArray *sample);

/* Whether chance alone would set two samples this far apart less than one time in twenty, by the
 * Mann-Whitney test. That takes four values in each. */
bool samples_differ(const GArray *a, const GArray *b);

#endif
