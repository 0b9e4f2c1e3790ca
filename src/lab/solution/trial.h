/* A trial is one run of a solution on one trace, in a process of its own. */
#ifndef SNUG_LAB_SOLUTION_TRIAL_H
#define SNUG_LAB_SOLUTION_TRIAL_H

#include "solution.h"

/* Where the later drivers put the heap. Solutions rely on it, taking the low half of a pointer for
 * an offset. */
#define TRIAL_ROUND_ADDRESS 0x800000000
/* An address whose low half is not 0, as with the classic driver's heap. Half of a pointer into
 * such a heap can be told from an offset. */
#define TRIAL_ODD_ADDRESS 0x89a000000

typedef struct trial {
  const trace *source; /* borrowed */
  job_request request;
  job_outcome outcome; /* its counts and indexes are in range, whatever the solution did */
  size_t step_count;   /* the ops that were done without a fault */
  job_step *steps;     /* one for each of those, if the request kept them */
  job_event *events;   /* the journal, if the request kept it */
  char *output;        /* the last of what the solution printed, or why it could not be run */
} trial;

/* For one verified round under the solution's rules; the caller changes what it likes. */
job_request trial_request(const solution *subject, const trace *source);

/* Compiles what is missing first. Never NULL: what goes wrong is the verdict. */
trial *trial_new(solution *subject, const trace *source, job_request request);

/* The same under gdb, on the command's terminal, with the given gdb commands. */
trial *trial_debug(solution *subject, const trace *source, job_request request,
                   const char *const *commands);

/* The classic driver fills a payload with the low byte of its id, so block 0 holds zeros. A
 * solution that takes a payload for tags may survive those. Returns a trial that passes with them,
 * or NULL.
 */
trial *trial_with_drivers_fill(solution *subject, const trial *failure);

/* Every step of one round, for drawing. A fault is placed at the op that caused it, where probes
 * find that in reasonable time. Changes the solution's bits if only the others pass. */
trial *trial_record(solution *subject, const trace *source);

void trial_free(trial *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(trial, trial_free)

/* Whether the solution ran and did wrong. */
bool trial_has_fault(const trial *self);

/* Whether a request failed because the heap had reached its limit. */
bool trial_ran_out(const trial *self);

/* Whether it could not be run at all, by its own fault or by snug's. */
bool trial_never_ran(const trial *self);

#endif
