#include "call.h"

call call_after(const snapshot *before) {
  const job_event *events = before->run->events;
  call self = {events + before->next_event, events + before->next_event};
  while (self.end < events + before->run->outcome.event_count && self.end->kind != EVENT_RETURN)
    self.end++;
  return self;
}

const job_event *call_first(call self, job_event_kind kind, int64_t offset) {
  for (const job_event *each = self.start; each < self.end; each++)
    if (each->kind == kind && each->offset == offset)
      return each;
  return NULL;
}

bool call_marks_used(const inspection *look, const job_event *write) {
  return (write->value & look->format->flag) == look->format->when_used;
}

violation *call_violation(violation *found, const job_event *event) {
  found->op = event->op;
  found->is_within_call = true;
  return found;
}
