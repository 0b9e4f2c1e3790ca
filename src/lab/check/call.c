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

bool call_is_within(const job_event *earlier, const job_event *event) {
  uint32_t callers = MAX(earlier->stack.depth, 1) - 1;
  return event->op == earlier->op && event->stack.depth > callers &&
         memcmp(earlier->stack.places + 1, event->stack.places + event->stack.depth - callers,
                callers * sizeof(uint32_t)) == 0;
}

const job_event *call_last_use(const job_event *write, const job_event *end) {
  const job_event *last = write;
  for (const job_event *each = write; each < end && each->op == write->op; each++)
    if (each->kind <= EVENT_WRITE && each->offset == write->offset && call_is_within(write, each))
      last = each;
  return last;
}

violation *call_violation(violation *found, const job_event *event) {
  found->op = event->op;
  found->is_within_call = true;
  return found;
}
