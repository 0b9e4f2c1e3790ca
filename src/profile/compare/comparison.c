#include "comparison.h"

#include "sample.h"

double candidate_median(const candidate *self, metric which) {
  return sample_median(self->samples[which]);
}

double candidate_ratio(const candidate *self, const candidate *baseline, metric which) {
  return candidate_median(baseline, which) > 0
             ? candidate_median(self, which) / candidate_median(baseline, which)
             : 1;
}

bool candidates_are_within_noise(const candidate *a, const candidate *b, metric which) {
  return !samples_differ(a->samples[which], b->samples[which]);
}

const char *candidate_fault(const candidate *self, const candidate *baseline) {
  if (self->status_differs && !baseline->status_differs)
    return "exit status differs";
  return self->output_differs && !baseline->output_differs ? "output differs" : NULL;
}
