/* Looks for faults through every mode, on every trace. */
#ifndef SNUG_LAB_CHECK_SEARCH_H
#define SNUG_LAB_CHECK_SEARCH_H

#include "finding.h"

typedef struct search_plan {
  solution *subject;
  const GPtrArray *workloads; /* the user's traces, or the bundled ones */
  bool workloads_first;       /* it must pass them: they are not the bundled ones */
  const GPtrArray *cases;
  bool shrinks;
  bool
      is_hurried; /* long traces are followed less far, and a slow solution runs only their start */
} search_plan;

typedef struct search_result {
  trial *obstacle;     /* which never ran */
  GPtrArray *findings; /* of distinct faults, the most severe first; then any advice */
  GPtrArray *remarks;  /* sentences, on what is no failure */
  GPtrArray *passes; /* a trial with steps for each workload on which the optimized build showed no
                        fault */
} search_result;

/* Leaves the solution at the bits that the result is for. */
search_result *search_for_faults(search_plan plan);

/* How many of the passes reached the end of their trace. */
unsigned search_count_finished(const search_result *self);

/* Whether any finding is more than advice. */
bool search_has_fault(const search_result *self);

void search_result_free(search_result *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(search_result, search_result_free)

#endif
