/* One allocator's results on a set of traces, and the rules that they are scored by. */
#ifndef SNUG_LAB_SCORE_SCORECARD_H
#define SNUG_LAB_SCORE_SCORECARD_H

#include "points.h"

#include "lab/settings.h"

#include <glib.h>

typedef struct scorecard {
  char *allocator;
  char *settings; /* of a strategy, in words; or NULL */
  const lab_rules *rules;
  const char *rules_reason; /* why these rules, such as "from --rules" */
  double reference_kops;
  size_t count;
  trace_result results[]; /* one per trace; the card frees their faults */
} scorecard;

/* A card for the caller to fill in: each result names only its trace. */
scorecard *scorecard_new(const char *allocator_name, const GPtrArray *traces,
                         const lab_rules *rules, const lab_settings *settings);
void scorecard_free(scorecard *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scorecard, scorecard_free)

points scorecard_points(const scorecard *self);

#endif
