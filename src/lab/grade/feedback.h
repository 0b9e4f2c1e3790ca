/* What one student is shown by a course system: the points, each trace's result, and the cause of
 * a failure. The caller checks the stream for errors. */
#ifndef SNUG_LAB_GRADE_FEEDBACK_H
#define SNUG_LAB_GRADE_FEEDBACK_H

#include "submission.h"

#include <stdio.h>

/* A results.json. */
void feedback_gradescope(const submission *self, const lab_rules *rules, FILE *stream);

/* Text, whose last line has the scores as JSON. */
void feedback_autolab(const submission *self, const lab_rules *rules, FILE *stream);

#endif
