/* Looks for a fault through every mode, on every trace. */
#ifndef SNUG_LAB_CHECK_SEARCH_H
#define SNUG_LAB_CHECK_SEARCH_H

#include "finding.h"

typedef struct search_plan {
  solution *subject;
  const GPtrArray *workloads; /* the user's traces, or the bundled ones */
  bool workloads_first;       /* because the user named them */
  const GPtrArray *cases;
  bool shrinks;
} search_plan;

/* At most one of the first two is set. */
typedef struct search_result {
  trial *obstacle; /* which never ran */
  finding *found;
  GPtrArray *remarks; /* sentences, on what is no failure */
  GPtrArray *passes;  /* a trial with steps for each workload that the optimized build finished */
} search_result;

/* Leaves the solution at the bits that the result is for. */
search_result *search_for_fault(search_plan plan);

void search_result_free(search_result *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(search_result, search_result_free)

#endif
