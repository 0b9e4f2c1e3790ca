#include "mode.h"

#include <sys/resource.h>

enum {
  /* The probed build stops after this many accesses, which take some tens of milliseconds, and only
   * the optimized build runs the rest of the trace. A higher limit finds silent faults later in a
   * long trace. */
  WORK_LIMIT = 1000000,
  BRIEF_WORK_LIMIT = 200000,
  /* For one call, plus the time that filling payloads takes. The first is twice a search of the
   * largest heap that the lab allows; the second is a few of the kernel's ticks. */
  TIMEOUT_MS = 200,
  SHORT_TIMEOUT_MS = 12,
  FILLED_BYTES_PER_MS = 100000,
  /* In events: enough for the few hundred operations of a trace that has not shrunk far. */
  JOURNAL_SIZE = 1 << 15,
  /* A checker walks the whole heap after each op, and may print all of it. */
  MAX_CHECKED_OPS = 500,
};

static job_answer checker_answer(const solution *subject) {
  if (!subject->checker_type)
    return ANSWER_NONE;
  if (g_str_equal(subject->checker_type, "void"))
    return ANSWER_VOID;
  return g_str_equal(subject->checker_type, "int") ? ANSWER_INT : ANSWER_BOOL;
}

static double seconds_of(int who) {
  struct rusage used;
  getrusage(who, &used);
  return (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
         (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6;
}

double mode_work_seconds(void) {
  return seconds_of(RUSAGE_SELF) + seconds_of(RUSAGE_CHILDREN);
}

job_request mode_request(check_mode self, const trace *source) {
  job_request request = trial_request(self.subject, source);
  if (self.heap_limit)
    request.heap_limit = self.heap_limit;
  uint64_t timeout = self.has_short_timeout ? SHORT_TIMEOUT_MS : TIMEOUT_MS;
  request.call_timeout_ms =
      (uint32_t)MIN(request.call_timeout_ms, timeout + source->peak_bytes / FILLED_BYTES_PER_MS);
  request.keeps_steps = true;
  request.keeps_output = self.kind == MODE_CHECKER;
  request.is_probed = self.kind != MODE_OPTIMIZED;
  request.work_limit = !request.is_probed ? 0 : self.is_brief ? BRIEF_WORK_LIMIT : WORK_LIMIT;
  request.time_limit_ms = (uint32_t)(1000 * self.time_limit);
  request.rounds = self.kind == MODE_RESTARTED || self.runs_twice ? 2 : 1;
  request.forbids_stray_write = self.kind == MODE_STRAY;
  request.forbids_overread = self.kind == MODE_OVERREAD;
  request.checker_answer = self.kind == MODE_CHECKER ? checker_answer(self.subject) : ANSWER_NONE;
  return request;
}

trial *mode_journal(check_mode self, const trace *source) {
  self.kind = MODE_PROBED;
  job_request request = mode_request(self, source);
  request.journal_size = JOURNAL_SIZE;
  return trial_new(self.subject, source, request);
}

bool mode_has_checker(check_mode self, const trace *source) {
  return self.subject->checker_type && source->op_count <= MAX_CHECKED_OPS;
}

bool mode_applies(check_mode self, const trial *probed) {
  /* These would only show the same fault again. */
  if (trial_has_fault(probed) && (self.kind == MODE_UNWRITTEN || self.kind == MODE_CHECKER))
    return false;
  switch (self.kind) {
  case MODE_STRAY:
    return probed->outcome.stray_writes > 0;
  case MODE_UNWRITTEN:
    return probed->outcome.unwritten_reads > 0;
  case MODE_RESTARTED:
    return probed->outcome.verdict == VERDICT_PASSED;
  case MODE_OVERREAD:
    return probed->outcome.overreads > 0;
  case MODE_CHECKER:
    return mode_has_checker(self, probed->source);
  default:
    return true;
  }
}

/* Runs the operations that `plain` got through again, and inverts the bytes that its first `count`
 * reads of unwritten memory find. Returns NULL if the result is the same. */
static trial *run_poisoned(check_mode self, const trial *plain, uint64_t count) {
  trace part = *plain->source;
  part.op_count = MIN(part.op_count, plain->step_count + trial_has_fault(plain));
  job_request request = mode_request(self, &part);
  request.work_limit = 0;
  request.poisoned_reads = count;
  g_autoptr(trial) poisoned = trial_new(self.subject, &part, request);
  poisoned->source = plain->source;
  bool is_same = trial_has_fault(poisoned) == trial_has_fault(plain) &&
                 poisoned->outcome.digest == plain->outcome.digest;
  return is_same ? NULL : g_steal_pointer(&poisoned);
}

trial *mode_find_decisive_read(check_mode self, const trial *plain) {
  self.kind = MODE_UNWRITTEN;
  uint64_t harmless = 0, harmful = plain->outcome.unwritten_reads;
  g_autoptr(trial) found = harmful ? run_poisoned(self, plain, harmful) : NULL;
  /* A control run poisons nothing. If its result differs too, the solution is not deterministic,
   * and the difference proves nothing about the reads. */
  g_autoptr(trial) control = found ? run_poisoned(self, plain, 0) : NULL;
  if (!found || control)
    return NULL;
  while (harmful - harmless > 1) {
    uint64_t middle = harmless + (harmful - harmless) / 2;
    trial *poisoned = run_poisoned(self, plain, middle);
    if (poisoned) {
      trial_free(found);
      found = poisoned;
    }
    *(poisoned ? &harmful : &harmless) = middle;
  }
  job_outcome *outcome = &found->outcome;
  if (!outcome->culprit.number)
    return NULL;
  /* Only the read is reported. Whatever the run did after it was caused by the poison. */
  *outcome = (job_outcome){.verdict = VERDICT_UNWRITTEN_READ,
                           .round = 1,
                           .op = outcome->culprit.op,
                           .heap_size = outcome->culprit_heap_size,
                           .culprit = outcome->culprit,
                           .culprit_stack = outcome->culprit_stack};
  found->step_count = outcome->op == JOB_INIT ? 0 : MIN(found->step_count, outcome->op);
  return g_steal_pointer(&found);
}

trial *mode_examine(check_mode self, const trace *source) {
  trial *plain = trial_new(self.subject, source, mode_request(self, source));
  trial *read = self.kind == MODE_UNWRITTEN && !trial_has_fault(plain)
                    ? mode_find_decisive_read(self, plain)
                    : NULL;
  if (!read)
    return plain;
  trial_free(plain);
  return read;
}
