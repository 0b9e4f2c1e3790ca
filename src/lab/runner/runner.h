/* The runner is the process in which a user's mm.c runs. The command compiles it on demand, for 64
 * or 32 bits, so it needs only libc. This is its job, and the ways to end it. */
#ifndef SNUG_LAB_RUNNER_RUNNER_H
#define SNUG_LAB_RUNNER_RUNNER_H

#include "job.h"

extern job_request runner_request;
extern job_outcome *runner_outcome;

/* Writes the verdict and the heap's state into the outcome. */
void runner_record(job_verdict verdict);

/* Each records a verdict and ends the process. */
_Noreturn void runner_finish(job_verdict verdict);
_Noreturn void runner_fail(job_verdict verdict, const char *message);

/* Does nothing: `snug check --gdb` sets its breakpoint here. */
void runner_pause(void);

#endif
