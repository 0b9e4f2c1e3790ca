#include "sample.h"

#include <math.h>

/* The standard deviations within which a normal variable lies 19 times in 20. */
#define SIGNIFICANT_DEVIATIONS 1.96

static double at(const GArray *sample, unsigned index) {
  return g_array_index(sample, double, index);
}

static int ascending(const void *a, const void *b) {
  double difference = *(const double *)a - *(const double *)b;
  return (difference > 0) - (difference < 0);
}

static double quantile(GArray *sample, double share) {
  g_autoptr(GArray) sorted = g_array_copy(sample);
  g_array_sort(sorted, ascending);
  double place = share * (sorted->len - 1);
  double below = at(sorted, (unsigned)place), above = at(sorted, (unsigned)ceil(place));
  return below + (above - below) * (place - floor(place));
}

double sample_median(GArray *sample) {
  return quantile(sample, 0.5);
}

double sample_spread(GArray *sample) {
  double median = sample_median(sample);
  return median > 0 ? (quantile(sample, 0.75) - quantile(sample, 0.25)) / 2 / median : 0;
}

bool samples_differ(const GArray *a, const GArray *b) {
  double wins = 0, pairs = (double)a->len * b->len;
  for (unsigned i = 0; i < a->len; i++)
    for (unsigned j = 0; j < b->len; j++)
      wins += at(a, i) == at(b, j) ? 0.5 : at(a, i) < at(b, j);
  double deviation = sqrt(pairs * (a->len + b->len + 1) / 12);
  /* The half corrects for taking whole counts as a continuous variable. */
  return fabs(wins - pairs / 2) - 0.5 > SIGNIFICANT_DEVIATIONS * deviation;
}
