#include "evaluation.h"

#include "lab/solution/verdict.h"

enum {
  /* After one endless loop, the timeout for the remaining traces is divided by this, so that the
   * verdict comes sooner. */
  TIMEOUT_DIVISOR_AFTER_LOOP = 8,
  /* The most passes over all traces, each in new processes. More passes are likelier to meet a
   * quiet moment, and take longer. */
  MAX_TIMING_PASSES = 5,
};

/* The timings count as repeatable if the best and the second best are within this many points. */
#define SETTLED_POINTS 0.5

/* The share of a pass that other processes may take. A steady load slows every pass alike, so
 * agreement between passes does not show it. */
#define MAX_STOLEN_SHARE 0.05

static trial *try_loading(solution *subject) {
  static const trace nothing = {.path = "loading it", .slot_count = 1};
  job_request request = trial_request(subject, &nothing);
  request.rounds = 0;
  request.reads_team = true;
  return trial_new(subject, &nothing, request);
}

static void record_fault(evaluation *self, trace_result *result, const trial *run) {
  if (!self->output)
    self->output = g_strdup(run->output);
  result->fault = verdict_text(run);
}

static evaluation *verify(solution *subject, const GPtrArray *traces, bool is_thorough) {
  evaluation *self = g_new0(evaluation, 1);
  self->card = scorecard_new(subject->path, traces, subject->rules, subject->settings);
  if (!subject->settings->rules)
    self->card->rules_reason =
        subject->course->has_config ? "told from the file, with config.h" : "told from the file";
  self->loading = try_loading(subject);
  bool has_looped = false, goes_on = !trial_never_ran(self->loading);
  for (size_t i = 0; i < self->card->count; i++) {
    trace_result *result = &self->card->results[i];
    if (!goes_on) {
      result->fault = trial_never_ran(self->loading) ? verdict_cause(self->loading)
                                                     : g_strdup("not run, after another failed");
      continue;
    }
    job_request request = trial_request(subject, result->source);
    /* The lab's drivers measure the heap in a second run, on what the first one left. */
    request.rounds = 2;
    request.call_timeout_ms /= has_looped ? TIMEOUT_DIVISOR_AFTER_LOOP : 1;
    g_autoptr(trial) run = trial_new(subject, result->source, request);
    g_autoptr(trial) lucky = trial_with_drivers_fill(subject, run);
    result->heap_bytes = (lucky ? lucky : run)->outcome.heap_size;
    self->is_lucky |= lucky != NULL;
    if (run->outcome.verdict != VERDICT_PASSED && !lucky)
      record_fault(self, result, run);
    has_looped |= run->outcome.verdict == VERDICT_HUNG;
    goes_on = is_thorough || !result->fault;
  }
  return self;
}

static size_t failures(const evaluation *self) {
  return scorecard_points(self->card).failures;
}

static bool lacks_runner(const evaluation *self) {
  return self->loading->outcome.verdict == VERDICT_NO_RUNNER;
}

static evaluation *try_other_bits(evaluation *first, solution *subject, const GPtrArray *traces,
                                  bool is_thorough) {
  solution_change_bits(subject);
  evaluation *other = verify(subject, traces, is_thorough);
  bool fails_less = failures(other) < failures(first);
  bool is_better = (fails_less && !subject->has_courses_bits) || lacks_runner(first);
  evaluation *kept = is_better ? other : first, *dropped = is_better ? first : other;
  if (lacks_runner(dropped) && !trial_never_ran(kept->loading))
    kept->remark = g_strdup_printf("may need 4-byte pointers, but %s", dropped->loading->output);
  else if (is_better)
    kept->remark = g_strdup_printf("%s with %u-byte pointers, so it ran as a %u-bit program",
                                   failures(kept) ? "fails fewer traces" : "works only",
                                   subject->bits / 8, subject->bits);
  else if (fails_less)
    kept->remark = g_strdup_printf("does better with --bits %u, but the Makefile builds for %u",
                                   subject->bits, subject->bits == 64 ? 32 : 64);
  if (!is_better)
    solution_change_bits(subject);
  evaluation_free(dropped);
  return kept;
}

evaluation *evaluation_verify(solution *subject, const GPtrArray *traces, bool is_thorough) {
  evaluation *self = verify(subject, traces, is_thorough);
  if (failures(self) && subject->may_change_bits)
    self = try_other_bits(self, subject, traces, is_thorough);
  if (!self->remark && subject->bits == 32 && subject->may_change_bits)
    self->remark = g_strdup("ran as a 32-bit program, as the Makefile says");
  return self;
}

/* Keeps each trace's best timing on the card, and its next best in `second_best`. Returns whether
 * the solution had a core to itself. */
static bool time_pass(evaluation *self, solution *subject, trace_result *second_best) {
  double total = 0, stolen = 0;
  for (size_t i = 0; i < self->card->count; i++) {
    trace_result *result = &self->card->results[i];
    if (result->fault)
      continue;
    job_request request = trial_request(subject, result->source);
    request.rounds = 0;
    request.is_timed = true;
    request.warm_bytes = result->heap_bytes;
    g_autoptr(trial) run = trial_new(subject, result->source, request);
    timing seconds = run->outcome.seconds;
    total += seconds.best;
    stolen += seconds.best * (1 - run->outcome.processor_share);
    if (run->outcome.verdict != VERDICT_PASSED) {
      record_fault(self, result, run);
    } else if (result->seconds.best == 0 || seconds.best < result->seconds.best) {
      second_best[i].seconds = result->seconds;
      result->seconds = seconds;
    } else if (second_best[i].seconds.best == 0 || seconds.best < second_best[i].seconds.best) {
      second_best[i].seconds = seconds;
    }
  }
  return stolen <= MAX_STOLEN_SHARE * total;
}

static bool is_settled(const scorecard *card, const trace_result *second_best,
                       unsigned quiet_passes) {
  points best = scorecard_points(card);
  points second = points_earned(second_best, card->count, card->rules, card->reference_kops);
  /* Noise only slows a run, so full points cannot be luck. */
  if (best.failures || best.for_throughput == card->rules->throughput.points)
    return true;
  return quiet_passes > 1 && best.total - second.total < SETTLED_POINTS;
}

void evaluation_time(evaluation *self, solution *subject) {
  const scorecard *card = self->card;
  g_autofree trace_result *second_best =
      g_memdup2(card->results, card->count * sizeof *second_best);
  self->is_noisy = true;
  for (unsigned pass = 0, quiet_passes = 0; pass < MAX_TIMING_PASSES && self->is_noisy; pass++) {
    quiet_passes += time_pass(self, subject, second_best);
    self->is_noisy = !is_settled(card, second_best, quiet_passes);
  }
}

const char *evaluation_fault(const evaluation *self) {
  for (size_t i = 0; i < self->card->count; i++)
    if (self->card->results[i].fault)
      return self->card->results[i].fault;
  return NULL;
}

void evaluation_free(evaluation *self) {
  g_clear_pointer(&self->card, scorecard_free);
  trial_free(self->loading);
  g_free(self->output);
  g_free(self->remark);
  g_free(self);
}
