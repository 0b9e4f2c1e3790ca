/* Prints the classic driver's lines that courses' scripts read. */
#ifndef SNUG_LAB_SCORE_DRIVER_LINES_H
#define SNUG_LAB_SCORE_DRIVER_LINES_H

#include "scorecard.h"

#include "lab/runner/job.h"

/* The team that the runner found on loading a solution. */
void driver_print_team(const job_outcome *loading);

/* Times libc's malloc on each trace. */
void driver_print_libc(const GPtrArray *traces);

/* The lines for an autograder: correct:N and perfidx:N. */
void driver_print_totals(const scorecard *card);

#endif
