#include "lens.h"

enum {
  /* Accesses after which the probes leave a trace to the optimized build: some tens of
   * milliseconds' worth. More finds quiet faults deeper into a long trace. */
  WORK_LIMIT = 4000000,
  /* A hasty lens waits a few of the kernel's ticks, plus the time that filling payloads takes. */
  HASTY_PATIENCE_MS = 20,
  FILLED_BYTES_PER_MS = 100000,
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

job_request lens_request(lens self, const trace *source) {
  job_request request = trial_request(self.subject, source);
  if (self.heap_limit)
    request.heap_limit = self.heap_limit;
  if (self.is_hasty)
    request.patience_ms = (uint32_t)MIN(
        request.patience_ms, HASTY_PATIENCE_MS + source->peak_bytes / FILLED_BYTES_PER_MS);
  request.keeps_steps = true;
  request.keeps_output = self.kind == LENS_CHECKER;
  request.is_probed = self.kind != LENS_OPTIMIZED;
  request.work_limit = request.is_probed ? WORK_LIMIT : 0;
  request.rounds = self.kind == LENS_RESTARTED ? 2 : 1;
  request.forbids_overread = self.kind == LENS_OVERREAD;
  request.checker_answer = self.kind == LENS_CHECKER ? checker_answer(self.subject) : ANSWER_NONE;
  return request;
}

bool lens_applies(lens self, const trial *probed) {
  switch (self.kind) {
  case LENS_UNWRITTEN:
    return probed->outcome.unwritten_reads > 0;
  case LENS_RESTARTED:
    return probed->outcome.verdict == VERDICT_PASSED;
  case LENS_OVERREAD:
    return probed->outcome.overreads > 0;
  case LENS_CHECKER:
    return self.subject->checker_type && probed->source->op_count <= MAX_CHECKED_OPS;
  default:
    return true;
  }
}

/* Repeats as much of `natural` as it did, with its first `count` reads of unwritten memory spoiled.
 * Returns NULL if the result is the same. */
static trial *spoil(lens self, const trial *natural, uint64_t count) {
  trace part = *natural->source;
  part.op_count = MIN(part.op_count, natural->step_count + trial_has_fault(natural));
  job_request request = lens_request(self, &part);
  request.work_limit = 0;
  request.spoiled_reads = count;
  g_autoptr(trial) spoiled = trial_new(self.subject, &part, request);
  spoiled->source = natural->source;
  bool is_same = trial_has_fault(spoiled) == trial_has_fault(natural) &&
                 spoiled->outcome.digest == natural->outcome.digest;
  return is_same ? NULL : g_steal_pointer(&spoiled);
}

trial *lens_find_decisive_read(lens self, const trial *natural) {
  self.kind = LENS_UNWRITTEN;
  uint64_t harmless = 0, harmful = natural->outcome.unwritten_reads;
  g_autoptr(trial) found = harmful ? spoil(self, natural, harmful) : NULL;
  /* A solution that consults the clock differs from itself, whatever it reads. */
  g_autoptr(trial) unprovoked = found ? spoil(self, natural, 0) : NULL;
  if (!found || unprovoked)
    return NULL;
  while (harmful - harmless > 1) {
    uint64_t middle = harmless + (harmful - harmless) / 2;
    trial *spoiled = spoil(self, natural, middle);
    if (spoiled) {
      trial_free(found);
      found = spoiled;
    }
    *(spoiled ? &harmful : &harmless) = middle;
  }
  job_outcome *outcome = &found->outcome;
  if (!outcome->culprit.number)
    return NULL;
  /* What the spoiled run went on to do is beside the point. */
  *outcome = (job_outcome){.verdict = VERDICT_UNWRITTEN_READ,
                           .round = 1,
                           .op = outcome->culprit.op,
                           .heap_size = outcome->culprit_heap_size,
                           .culprit = outcome->culprit,
                           .culprit_stack = outcome->culprit_stack};
  found->step_count = outcome->op == JOB_INIT ? 0 : MIN(found->step_count, outcome->op);
  return g_steal_pointer(&found);
}

trial *lens_examine(lens self, const trace *source) {
  trial *natural = trial_new(self.subject, source, lens_request(self, source));
  trial *read = self.kind == LENS_UNWRITTEN && !trial_has_fault(natural)
                    ? lens_find_decisive_read(self, natural)
                    : NULL;
  if (!read)
    return natural;
  trial_free(natural);
  return read;
}
