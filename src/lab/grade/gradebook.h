/* Writes the grades of a roster in each format. The caller checks the stream for errors. */
#ifndef SNUG_LAB_GRADE_GRADEBOOK_H
#define SNUG_LAB_GRADE_GRADEBOOK_H

#include "roster.h"

#include <stdio.h>

void gradebook_table(const GPtrArray *roster, FILE *stream);
void gradebook_csv(const GPtrArray *roster, FILE *stream);
void gradebook_json(const GPtrArray *roster, FILE *stream);

/* Gradescope runs its autograder once for each submission, so its results.json is of one. */
void gradebook_gradescope(const submission *self, const lab_rules *rules, FILE *stream);

#endif
