/* Puts a trial's verdict into words. */
#ifndef SNUG_LAB_SOLUTION_VERDICT_H
#define SNUG_LAB_SOLUTION_VERDICT_H

#include "trial.h"

/* For a trial that never ran: prints why, and returns the exit status. */
int verdict_report_not_run(const trial *run, const solution *subject);

/* What went wrong, as a clause such as "it crashed (Segmentation fault)"; and the same after the
 * trace's file, line and op. The caller frees them. */
char *verdict_cause(const trial *run);
char *verdict_text(const trial *run);

#endif
