#include "coach.h"

#include "io/message.h"
#include "lab/check/mode.h"
#include "lab/check/symbols.h"
#include "lab/score/scorecard.h"
#include "next_steps.h"
#include "waste_report.h"

#include <inttypes.h>

/* Accesses of the slowest trace that are followed, to find its hot line. */
enum { PROFILED_WORK = 5000000 };

/* Code that runs less often for each request is no search. */
enum { LEAST_VISITS = 4 };

/* For each trace: enough for an estimate. snug score repeats its timing until the points settle. */
enum { TIMING_MS = 10 };

/* In a shorter trial, the start of the process would count. */
#define LEAST_MEASURED_SECONDS 0.05

static uint64_t peak_so_far(const trial *run) {
  uint32_t *sizes = g_new0(uint32_t, run->source->slot_count);
  uint64_t live = 0, peak = 1;
  for (const trace_op *op = run->source->ops; op < run->source->ops + run->step_count; op++) {
    if (op->kind == TRACE_WRITE)
      continue;
    live = live - sizes[op->slot] + op->size;
    sizes[op->slot] = op->size;
    peak = MAX(peak, live);
  }
  g_free(sizes);
  return peak;
}

/* For a solution that is too slow to run again. What it did not reach is taken to go as the rest.
 */
static void extrapolate(trace_result *result, const trial *verified) {
  const trace *source = verified->source;
  double scale = (double)source->peak_bytes / (double)peak_so_far(verified);
  result->heap_bytes = (uint64_t)((double)verified->outcome.heap_size * scale);
  result->seconds.best = verified->outcome.processor_seconds * (double)source->op_count /
                         (double)MAX(verified->step_count, 1);
}

static void time_trace(trace_result *result, solution *subject, const trial *verified) {
  progress("timing %s", verified->source->path);
  job_request request = trial_request(subject, verified->source);
  request.rounds = 0;
  request.is_timed = true;
  request.warm_bytes = verified->outcome.heap_size;
  request.timing_ms = TIMING_MS;
  g_autoptr(trial) run = trial_new(subject, verified->source, request);
  result->heap_bytes = verified->outcome.heap_size;
  result->seconds = run->outcome.seconds;
  /* A trace that ran only once had no second chance at a quiet moment. */
  if (1000 * result->seconds.best > TIMING_MS)
    result->seconds.best *= run->outcome.processor_share;
}

static void time_traces(scorecard *card, solution *subject, const GPtrArray *passes) {
  bool is_slow = false;
  for (size_t i = 0; i < card->count; i++)
    is_slow |= ((const trial *)passes->pdata[i])->outcome.verdict != VERDICT_PASSED;
  for (size_t i = 0; i < card->count; i++) {
    const trial *verified = passes->pdata[i];
    if (is_slow && verified->outcome.processor_seconds > LEAST_MEASURED_SECONDS)
      extrapolate(&card->results[i], verified);
    else
      time_trace(&card->results[i], subject, verified);
  }
}

static void print_hot_line(solution *subject, const trace *source) {
  job_request request = mode_request((check_mode){.subject = subject}, source);
  request.work_limit = PROFILED_WORK;
  g_autoptr(trial) run = trial_new(subject, source, request);
  g_autoptr(symbols) names = symbols_open(subject, run->request.is_probed);
  job_block hot = {0};
  for (const job_block *each = run->outcome.blocks; each < run->outcome.blocks + JOB_MAX_BLOCKS;
       each++)
    if (each->runs > hot.runs && !symbols_is_snugs(names, each->place) &&
        !symbols_is_accessor(names, each->place))
      hot = *each;
  size_t requests = 0;
  for (size_t i = 0; i < run->step_count; i++)
    requests += source->ops[i].kind != TRACE_FREE;
  if (!requests || hot.runs < LEAST_VISITS * requests)
    return;
  g_autofree char *place = symbols_place(names, hot.place), *text = symbols_text(names, hot.place);
  printf("  In its first %zu operations, this loop visits %zu blocks for each request:\n"
         "    at %s\n         %s\n",
         run->step_count, hot.runs / requests, place, text ? text : "");
}

static void print_speed(const scorecard *card, solution *subject) {
  const trace_result *slowest = card->results;
  double total = 0;
  for (const trace_result *each = card->results; each < card->results + card->count; each++) {
    total += each->seconds.best;
    slowest = each->seconds.best > slowest->seconds.best ? each : slowest;
  }
  g_autofree char *name = g_filename_display_basename(slowest->source->path);
  printf("\nWhere the time goes:\n  %s takes %.0f%% of it, at %.0f Kops/s.\n", name,
         100 * slowest->seconds.best / total, result_kops(slowest));
  print_hot_line(subject, slowest->source);
}

static void print_habits(habits own) {
  puts("\nHow it spends memory:");
  if (own.least_block)
    printf("  A request for 1 byte takes %" PRId64 ".\n", own.least_block);
  if (own.has_used_footers)
    puts("  A block that is in use has a footer.");
  if (own.growth_step)
    printf("  For a request of %d bytes, the heap grows by %" PRId64 ".\n", HABITS_SMALL_REQUEST,
           own.growth_step);
  if (own.copies_always)
    puts("  realloc copies a block to a new place, even between free neighbours.");
}

static void print_steps(const GArray *steps) {
  if (steps->len)
    puts(
        "\nWhat to try next, with the points that it gains snug's own strategies on these traces:");
  for (unsigned i = 0; i < steps->len; i++) {
    next_step each = g_array_index(steps, next_step, i);
    printf("  %+5.1f  %s: docs/strategies.md#%s\n", each.worth, each.text, each.section);
  }
}

void coach_print(solution *subject, const GPtrArray *passes) {
  if (!passes->len)
    return;
  g_autoptr(GPtrArray) traces = g_ptr_array_new();
  for (unsigned i = 0; i < passes->len; i++)
    g_ptr_array_add(traces, (void *)((const trial *)passes->pdata[i])->source);
  g_autoptr(scorecard) card =
      scorecard_new(subject->path, traces, subject->rules, subject->settings);
  time_traces(card, subject, passes);
  points earned = scorecard_points(card);
  habits own = habits_of(subject);
  g_autoptr(GArray) steps = next_steps_for(subject, own, earned, traces);
  progress_end();
  double lost_to_time = subject->rules->throughput.points - earned.for_throughput;
  printf("\n%sAbout %.0f points.%s It loses %.0f to utilization (%.1f%%) and %.0f to speed (%.0f "
         "Kops/s).\n",
         style(stdout, STYLE_BOLD), earned.total, style(stdout, STYLE_PLAIN),
         subject->rules->utilization.points - earned.for_utilization, 100 * earned.utilization,
         lost_to_time, earned.kops);
  print_steps(steps);
  if (lost_to_time >= 1 && earned.kops > 0)
    print_speed(card, subject);
  print_habits(own);
  waste_print(passes);
}
