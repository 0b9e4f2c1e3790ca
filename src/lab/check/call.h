/* The events of one call in a journal, for the rules that look into a call. */
#ifndef SNUG_LAB_CHECK_CALL_H
#define SNUG_LAB_CHECK_CALL_H

#include "inspection.h"

typedef struct call {
  const job_event *start, *end;
} call;

call call_after(const snapshot *before);

/* NULL if there is none. */
const job_event *call_first(call self, job_event_kind kind, int64_t offset);

bool call_marks_used(const inspection *look, const job_event *write);

/* The last use of a header before `end`, by the function that wrote it or one that this called. */
const job_event *call_last_use(const job_event *write, const job_event *end);

/* Whether an event happens while the function that made an earlier one is still running. */
bool call_is_within(const job_event *earlier, const job_event *event);

/* Notes that the violation happens during the event's call, and returns it. */
violation *call_violation(violation *found, const job_event *event);

#endif
