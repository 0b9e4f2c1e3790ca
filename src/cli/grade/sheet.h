/* Writes the grades of a roster in each format. The caller checks the stream for errors. */
#ifndef SNUG_CLI_GRADE_SHEET_H
#define SNUG_CLI_GRADE_SHEET_H

#include "roster.h"

#include <stdio.h>

void sheet_table(const GPtrArray *roster, FILE *stream);
void sheet_csv(const GPtrArray *roster, FILE *stream);
void sheet_json(const GPtrArray *roster, FILE *stream);

/* Gradescope runs its autograder once for each submission, so its results.json is of one. */
void sheet_gradescope(const submission *self, const lab_rules *rules, FILE *stream);

#endif
