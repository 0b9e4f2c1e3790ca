/* Verifies and times every submission of a roster. */
#ifndef SNUG_LAB_GRADE_GRADING_H
#define SNUG_LAB_GRADE_GRADING_H

#include "roster.h"

/* Each job may hold a heap of 100 MiB, and needs entries in the tables of io/cleanup.c. */
enum { GRADING_MAX_JOBS = 256 };

typedef struct grading_plan {
  const GPtrArray *traces;
  const lab_rules *rules;
  unsigned jobs;  /* submissions to verify at once, or 0 for one on each core */
  bool diagnoses; /* each student gets a result for every trace, and a failure's cause */
} grading_plan;

/* Verifies the submissions in parallel, and then times them one by one. Returns false, having said
 * why, if snug could not run a submission: that is no grade. */
bool grading_run(const GPtrArray *roster, const grading_plan *plan);

#endif
