/* What a working solution could try next, and what each step is worth. */
#ifndef SNUG_LAB_COACH_NEXT_STEPS_H
#define SNUG_LAB_COACH_NEXT_STEPS_H

#include "habits.h"
#include "lab/score/points.h"

typedef struct next_step {
  const char *text;
  const char *section; /* of docs/strategies.md */
  double worth;        /* in points */
} next_step;

/* An array of next_step, the most valuable first. Each is measured by running snug's own strategies
 * on the traces, with the solution's habits and then with one of them changed. */
GArray *next_steps_for(const solution *subject, habits own, points earned, const GPtrArray *traces);

#endif
