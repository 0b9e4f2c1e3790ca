/* Prints the result of a race. `candidates` is the array that candidates_find returned, so the
 * first is the baseline. */
#ifndef SNUG_PROFILE_COMPARE_REPORT_H
#define SNUG_PROFILE_COMPARE_REPORT_H

#include "candidate.h"

#include <stdio.h>

void race_report_table(FILE *stream, const GPtrArray *candidates);
void race_report_markdown(FILE *stream, const GPtrArray *candidates);
void race_report_json(FILE *stream, const GPtrArray *candidates, char **arguments);

/* Prints warnings about the figures, and each fault, on standard error. Returns whether any
 * allocator changed the output or the exit status. */
bool race_report_notes(const GPtrArray *candidates);

#endif
