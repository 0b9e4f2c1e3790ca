/* Verifies and times every submission of a roster. */
#ifndef SNUG_LAB_GRADE_GRADING_H
#define SNUG_LAB_GRADE_GRADING_H

#include "roster.h"

/* Each job may hold a heap of 100 MiB, and needs entries in the tables of io/cleanup.c. */
enum { GRADING_MAX_JOBS = 256 };

/* Verifies `jobs` submissions at once, or one for each core if that is 0, and then times them one
 * by one. Returns false, having said why, if snug could not run a submission: that is no grade. */
bool grading_run(const GPtrArray *roster, const GPtrArray *traces, const lab_rules *rules,
                 unsigned jobs);

#endif
