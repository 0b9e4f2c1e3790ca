/* The result of a race, in each of its forms. `candidates` is as candidates_find gives it, with the
 * baseline, the C library, first. */
#ifndef SNUG_PROFILE_COMPARE_REPORT_H
#define SNUG_PROFILE_COMPARE_REPORT_H

#include "candidate.h"

#include <stdio.h>

void race_report_table(FILE *stream, const GPtrArray *candidates);
void race_report_markdown(FILE *stream, const GPtrArray *candidates);
void race_report_json(FILE *stream, const GPtrArray *candidates, char **arguments);

/* Says on standard error what makes the figures less than they seem. Returns whether the command
 * behaved otherwise under some allocator than it steadily does under the baseline. */
bool race_report_notes(const GPtrArray *candidates);

#endif
