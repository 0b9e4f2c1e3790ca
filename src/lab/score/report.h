/* Prints scorecards on standard output, as tables or as JSON. */
#ifndef SNUG_LAB_SCORE_REPORT_H
#define SNUG_LAB_SCORE_REPORT_H

#include "scorecard.h"

#include <jansson.h>

/* A row per trace, then the points. */
void report_table(const scorecard *card);

/* A row per scorecard. All have the same traces and rules. */
void report_summary(const GPtrArray *cards);

/* Prints each fault, and warnings about the figures, on standard error. */
void report_notes(const GPtrArray *cards);

/* The object that docs/command.md describes. */
json_t *report_json(const scorecard *card);

#endif
