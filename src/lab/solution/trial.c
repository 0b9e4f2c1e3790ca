#include "trial.h"

#include "child.h"
#include "compile.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  /* Processor time after which one call counts as an endless loop. A search of the largest heap
   * that the lab allows takes a tenth of it. */
  CALL_TIMEOUT_MS = 1000,
  /* The heap and the probes' tables, in multiples of the heap. */
  MEMORY_PER_HEAP_BYTE = 5,
  /* Accesses that trial_record follows, to place a fault: about a second's worth. */
  RECORDED_WORK = 50000000,
};

/* A realloc in a trace of the course's own shows that the course asks for one. */
static bool is_from_course(const trace *source) {
  return source->rules && g_file_test(source->path, G_FILE_TEST_EXISTS);
}

job_request trial_request(const solution *subject, const trace *source) {
  rules_generation generation = subject->generation->generation;
  uint64_t limit = subject->settings->heap_limit;
  return (job_request){
      .heap_limit = limit ? limit : trace_heap_limit(source, subject->rules),
      .heap_address = generation == RULES_CLASSIC ? TRIAL_ODD_ADDRESS : TRIAL_ROUND_ADDRESS,
      .alignment = (uint32_t)subject->rules->alignment,
      .has_margin = generation == RULES_CLASSIC,
      .init_answer = generation == RULES_MODERN ? ANSWER_BOOL : ANSWER_INT,
      .call_timeout_ms = CALL_TIMEOUT_MS,
      .timing_ms = (uint32_t)(1000 * TIMING_BUDGET_SECONDS),
      .rounds = 1,
      .charges_growth = subject->rules->charges_growth,
      .emulates_realloc = subject->lacks_realloc && !is_from_course(source),
      .has_libc_names = subject->interface == interface_of_libc,
      .keeps_output = true,
  };
}

static void set_failure(trial *self, job_verdict verdict, const char *message) {
  self->outcome.verdict = verdict;
  g_free(self->output);
  self->output = g_strdup(message);
}

/* The solution shares memory with the outcome, and a wild write may have damaged it. This brings
 * every count and index back into range. */
static void clamp_outcome(job_outcome *outcome, const job_request *request) {
  if (outcome->verdict >= VERDICT_COUNT)
    outcome->verdict = VERDICT_UNFINISHED;
  uint32_t *ops[] = {&outcome->op, &outcome->culprit.op};
  for (size_t i = 0; i < G_N_ELEMENTS(ops); i++)
    if (*ops[i] >= request->op_count)
      *ops[i] = JOB_INIT;
  outcome->stack.depth = MIN(outcome->stack.depth, JOB_STACK_DEPTH);
  outcome->culprit_stack.depth = MIN(outcome->culprit_stack.depth, JOB_STACK_DEPTH);
  outcome->globals.size = MIN(outcome->globals.size, JOB_GLOBALS_SIZE);
  outcome->event_count = MIN(outcome->event_count, request->journal_size);
  outcome->message[sizeof outcome->message - 1] = '\0';
}

/* For a runner that was ended before it could say why. */
static void judge_by_status(job_outcome *outcome, int status, unsigned seconds) {
  bool is_late = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
  outcome->verdict = is_late               ? VERDICT_TIMED_OUT
                     : WIFSIGNALED(status) ? VERDICT_CRASHED
                                           : VERDICT_EXITED;
  outcome->code =
      is_late ? seconds : (uint32_t)(WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
}

static size_t count_steps(const trial *self) {
  const job_outcome *outcome = &self->outcome;
  if (outcome->verdict == VERDICT_PASSED)
    return self->source->op_count;
  if (outcome->verdict == VERDICT_BAD_BLOCK)
    return MIN(outcome->fault.op, self->source->op_count);
  bool is_done = outcome->in_checker || outcome->verdict == VERDICT_GAVE_UP;
  return outcome->op == JOB_INIT ? 0 : outcome->op + is_done;
}

static void collect_journal(trial *self, job *shared) {
  size_t count = self->outcome.event_count, op_count = self->source->op_count;
  self->events = g_new0(job_event, count + 1); /* never NULL */
  memcpy(self->events, job_events(shared, op_count), count * sizeof(job_event));
  for (job_event *each = self->events; each < self->events + count; each++) {
    each->op = each->op < op_count ? each->op : JOB_INIT;
    each->stack.depth = MIN(each->stack.depth, JOB_STACK_DEPTH);
  }
}

static void collect(trial *self, job *shared, int status, unsigned seconds) {
  job_outcome *outcome = &self->outcome;
  *outcome = shared->outcome;
  clamp_outcome(outcome, &self->request);
  if (status < 0)
    outcome->verdict = VERDICT_NO_RUNNER;
  else if (status == W_EXITCODE(CHILD_NOT_CONFINED, 0) && !outcome->heap_address)
    set_failure(self, VERDICT_NO_RUNNER, "the solution could not be confined");
  else if (outcome->verdict == VERDICT_UNFINISHED)
    judge_by_status(outcome, status, seconds);
  else if (trial_never_ran(self))
    set_failure(self, outcome->verdict, outcome->message);
  self->step_count = count_steps(self);
  if (self->request.keeps_steps)
    self->steps =
        g_memdup2(job_steps(shared, self->source->op_count), self->step_count * sizeof(job_step));
  if (self->request.journal_size)
    collect_journal(self, shared);
}

static void run_job(trial *self, child_request child) {
  const trace *source = self->source;
  /* A part that is not wanted is never touched, and takes no memory. */
  size_t size = sizeof(job) + source->op_count * (sizeof(trace_op) + sizeof(job_step) + 1) +
                self->request.journal_size * sizeof(job_event);
  child.job = memfd_create("job", MFD_CLOEXEC);
  job *shared = ftruncate(child.job, (off_t)size) == 0
                    ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, child.job, 0)
                    : MAP_FAILED;
  if (shared == MAP_FAILED) {
    set_failure(self, VERDICT_NO_RUNNER, g_strerror(errno));
  } else {
    shared->request = self->request;
    shared->outcome.op = JOB_INIT;
    if (source->op_count)
      memcpy(job_ops(shared), source->ops, source->op_count * sizeof(trace_op));
    for (size_t i = 0; self->request.has_fills && i < source->op_count; i++)
      job_fills(shared)[i] = (unsigned char)source->origins[i].id;
    child.extra_memory = MEMORY_PER_HEAP_BYTE * self->request.heap_limit + size;
    collect(self, shared, child_run(child, &self->output), child.seconds);
    munmap(shared, size);
  }
  close(child.job);
}

trial *trial_debug(solution *subject, const trace *source, job_request request,
                   const char *const *commands) {
  request.job_size = sizeof(job);
  request.op_count = (uint32_t)source->op_count;
  request.slot_count = (uint32_t)source->slot_count;
  trial *self = g_new0(trial, 1);
  self->source = source;
  self->request = request;
  const solution_build *runner = compile_runner(subject);
  const solution_build *library =
      runner->failure ? runner : compile_solution(subject, request.is_probed);
  if (library->failure) {
    set_failure(self, library->failure, library->messages);
    return self;
  }
  g_autoptr(GStrvBuilder) line = g_strv_builder_new();
  if (commands) {
    g_strv_builder_add_many(line, "gdb", "-q", NULL);
    for (const char *const *each = commands; *each; each++)
      g_strv_builder_add_many(line, "-ex", *each, NULL);
    g_strv_builder_add(line, "--args");
  }
  g_strv_builder_add_many(line, runner->path, library->path, NULL);
  g_auto(GStrv) arguments = g_strv_builder_end(line);
  g_autoptr(sandbox) box =
      subject->settings->is_confined ? sandbox_new(runner->path, library->folder, false) : NULL;
  run_job(self, (child_request){.arguments = (const char *const *)arguments,
                                .folder = library->folder,
                                .box = box,
                                .seconds = subject->seconds,
                                .interactive = commands != NULL});
  return self;
}

trial *trial_new(solution *subject, const trace *source, job_request request) {
  return trial_debug(subject, source, request, NULL);
}

trial *trial_with_drivers_fill(solution *subject, const trial *failure) {
  if (subject->rules->generation != RULES_CLASSIC || !is_from_course(failure->source) ||
      !trial_has_fault(failure) || failure->outcome.verdict == VERDICT_TIMED_OUT ||
      failure->outcome.fault.kind == REPLAY_NOT_COPIED)
    return NULL;
  job_request request = failure->request;
  request.has_fills = true;
  g_autoptr(trial) run = trial_new(subject, failure->source, request);
  return trial_has_fault(run) || trial_never_ran(run) ? NULL : g_steal_pointer(&run);
}

static trial *choose(bool takes_second, trial *first, trial *second) {
  trial_free(takes_second ? first : second);
  return takes_second ? second : first;
}

trial *trial_record(solution *subject, const trace *source) {
  job_request request = trial_request(subject, source);
  request.keeps_steps = true;
  request.keeps_output = false;
  trial *plain = trial_new(subject, source, request);
  if (plain->outcome.verdict != VERDICT_PASSED && subject->may_change_bits) {
    solution_change_bits(subject);
    trial *other = trial_new(subject, source, request);
    bool is_better =
        other->outcome.verdict == VERDICT_PASSED || plain->outcome.verdict == VERDICT_NO_RUNNER;
    if (!is_better)
      solution_change_bits(subject);
    plain = choose(is_better, plain, other);
  }
  if (!trial_has_fault(plain))
    return plain;
  request.is_probed = request.forbids_stray_write = true;
  request.work_limit = RECORDED_WORK;
  trial *probed = trial_new(subject, source, request);
  return choose(trial_has_fault(probed), plain, probed);
}

void trial_free(trial *self) {
  g_free(self->steps);
  g_free(self->events);
  g_free(self->output);
  g_free(self);
}

bool trial_never_ran(const trial *self) {
  return self->outcome.verdict == VERDICT_NO_RUNNER || self->outcome.verdict == VERDICT_NOT_LOADED;
}

bool trial_ran_out(const trial *self) {
  return self->outcome.has_run_out && self->outcome.op != JOB_INIT;
}

bool trial_has_fault(const trial *self) {
  return self->outcome.verdict >= VERDICT_BAD_BLOCK;
}
