/* Writes down what a probed solution does: the code that it runs, and if the job keeps a journal,
 * each access and each change to its variables. */
#ifndef SNUG_LAB_RUNNER_JOURNAL_H
#define SNUG_LAB_RUNNER_JOURNAL_H

#include "job.h"

/* `events` has room for JOB_MAX_EVENTS, or is NULL for no journal. */
void journal_open(job_event *events);

/* For an access that is about to be made. With `has_stack`, the caller's stack is the access's. */
void journal_add(job_event_kind kind, const job_access *access, bool has_stack);

/* Reads the value of the last write, which has been made by now. */
void journal_settle(void);

/* After a call of the solution has returned. */
void journal_end_call(void);

/* Counts a run of the basic block at this place. */
void journal_count_block(uint32_t place);

#endif
