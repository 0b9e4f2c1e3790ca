#include "search.h"

#include "cases.h"
#include "io/message.h"
#include "lab/solution/verdict.h"
#include "layout.h"
#include "listing.h"
#include "symbols.h"

/* How long other traces are tried, after a fault that would not shrink to a readable length. */
#define RETRY_MICROSECONDS (4 * G_USEC_PER_SEC)

static GPtrArray *new_trials(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
}

G_GNUC_PRINTF(2, 3) static void remark(search_result *result, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(result->remarks, g_strdup_vprintf(format, arguments));
  va_end(arguments);
}

/* Such as "it crashed (Segmentation fault) at mm.c:12 in mm_free". */
static char *brief_cause(solution *subject, const trial *run) {
  g_autofree char *cause = verdict_cause(run);
  if (!run->outcome.stack.depth)
    return g_steal_pointer(&cause);
  g_autoptr(symbols) names = symbols_open(subject, run);
  g_autofree char *place = symbols_place(names, run->outcome.stack.places[0]);
  return g_strdup_printf("%s at %s", cause, place);
}

/* Only the modern driver fails a solution for what its mm_checkheap says. In the other generations,
 * a complaint that no other mode confirms is as likely to be a bug in the checker, so it is only a
 * remark. */
static bool is_mere_complaint(const trial *run) {
  return run->outcome.in_checker &&
         (run->request.checker_answer != ANSWER_BOOL || run->outcome.verdict != VERDICT_COMPLAINT);
}

static void remark_on_checker(search_result *result, const finding *found) {
  const trial *run = found->failure;
  g_autofree char *cause = brief_cause(found->mode.subject, run);
  g_autofree char *ops =
      run->outcome.op == JOB_INIT ? g_strdup("mm_init") : listing_inline(found->reproducer);
  bool has_returned = run->outcome.verdict == VERDICT_COMPLAINT;
  remark(result,
         "mm_checkheap objects to the heap after %s%s%s. Either it or the heap is wrong.%s%s", ops,
         has_returned ? "" : ": ", has_returned ? "" : cause, *run->output ? " It printed:\n" : "",
         run->output);
}

static bool is_workload(search_plan plan, const trace *source) {
  return g_ptr_array_find((GPtrArray *)plan.workloads, source, NULL);
}

/* One of the corner cases fills the heap, and a sound but wasteful solution runs out there. So in a
 * case, running out is a fault only if a gap had room for the request. */
static bool counts_as_fault(search_plan plan, const trial *run) {
  return trial_has_fault(run) && run->outcome.verdict != VERDICT_FLOODED &&
         (!run->outcome.has_run_out || is_workload(plan, run->source) ||
          layout_unused_gap(run).end);
}

/* Shrinks a failure and records it in the result. Returns whether to try further traces in this
 * mode. */
static bool judge(search_result *result, check_mode mode, const trial *run, bool shrinks) {
  g_autofree char *text = verdict_text(run);
  if (run->outcome.verdict == VERDICT_TIMED_OUT) {
    remark(result, "%s; the rest of that trace is unchecked.", text);
    return true;
  }
  progress("shrinking %s", run->source->path);
  g_autoptr(finding) found = finding_new(mode, run, shrinks);
  if (!found) {
    remark(result, "once, but not when it was repeated: %s.", text);
    return true;
  }
  if (is_mere_complaint(found->failure)) {
    remark_on_checker(result, found);
    return false;
  }
  if (!result->found || found->reproducer->op_count < result->found->reproducer->op_count) {
    g_clear_pointer(&result->found, finding_free);
    result->found = g_steal_pointer(&found);
  }
  return shrinks && result->found->reproducer->op_count > LISTING_MAX_OPS;
}

/* The first mode fills in `probed`, with a trial for each trace, for the others to consult. */
static void search_in_mode(search_result *result, search_plan plan, mode_kind kind,
                           const GPtrArray *traces, GPtrArray *probed) {
  check_mode mode = {.kind = kind, .subject = plan.subject};
  gint64 deadline = G_MAXINT64;
  for (unsigned i = 0; i < traces->len && g_get_monotonic_time() < deadline; i++) {
    const trace *source = traces->pdata[i];
    if (kind != MODE_PROBED && !mode_applies(mode, probed->pdata[i]))
      continue;
    progress("pass %d of %d: %s", kind + 1, MODE_COUNT, source->path);
    g_autoptr(trial) run = mode_examine(mode, source);
    if (trial_never_ran(run)) {
      result->obstacle = g_steal_pointer(&run);
      return;
    }
    gint64 now = g_get_monotonic_time();
    if (counts_as_fault(plan, run) && !judge(result, mode, run, plan.shrinks))
      return;
    if (result->found)
      deadline = MIN(deadline, now + RETRY_MICROSECONDS);
    if (kind == MODE_PROBED)
      g_ptr_array_add(probed, g_steal_pointer(&run));
    else if (kind == MODE_OPTIMIZED && run->outcome.verdict == VERDICT_PASSED &&
             is_workload(plan, source))
      g_ptr_array_add(result->passes, g_steal_pointer(&run));
  }
}

static void search_in_all_modes(search_result *result, search_plan plan, const GPtrArray *traces) {
  g_autoptr(GPtrArray) probed = new_trials();
  for (mode_kind kind = 0; kind < MODE_COUNT && !result->found && !result->obstacle; kind++)
    search_in_mode(result, plan, kind, traces, probed);
}

/* The cases, after the workloads if the user named those. */
static search_result *search_first_traces(search_plan plan) {
  search_result *result = g_new0(search_result, 1);
  result->remarks = g_ptr_array_new_with_free_func(g_free);
  result->passes = new_trials();
  g_autoptr(GPtrArray) traces = g_ptr_array_new();
  if (plan.workloads_first)
    g_ptr_array_extend(traces, (GPtrArray *)plan.workloads, NULL, NULL);
  g_ptr_array_extend(traces, (GPtrArray *)plan.cases, NULL, NULL);
  search_in_all_modes(result, plan, traces);
  return result;
}

static search_result *search_all_traces(search_plan plan) {
  search_result *result = search_first_traces(plan);
  if (!plan.workloads_first)
    search_in_all_modes(result, plan, plan.workloads);
  return result;
}

static search_result *keep(search_result *kept, search_result *dropped) {
  search_result_free(dropped);
  return kept;
}

static job_verdict verdict_on(const finding *found) {
  check_mode quick = found->mode;
  quick.has_short_timeout = true;
  g_autoptr(trial) run = mode_examine(quick, found->reproducer);
  return run->outcome.verdict;
}

/* The course may build for 32 bits. A fault that shows only at 64 bits would then hide the one that
 * matters to the student, so this prefers a fault that shows at both sizes. */
static search_result *consider_32_bits(search_result *wide, search_plan plan) {
  solution *subject = plan.subject;
  subject->bits = 32;
  search_result *narrow =
      verdict_on(wide->found) == VERDICT_PASSED ? search_first_traces(plan) : NULL;
  subject->bits = 64;
  if (!narrow)
    return wide;
  if (narrow->found && verdict_on(narrow->found) != VERDICT_PASSED &&
      narrow->found->mode.kind <= MODE_RESTARTED) {
    subject->bits = 32;
    return keep(narrow, wide);
  }
  mode_kind narrow_mode = narrow->found ? narrow->found->mode.kind : MODE_COUNT;
  wide->found->passes_at_32_bits =
      !narrow->obstacle && narrow_mode > MAX(wide->found->mode.kind, MODE_RESTARTED);
  return keep(wide, narrow);
}

static void try_optional_cases(search_result *result, solution *subject) {
  g_autoptr(GPtrArray) cases = cases_optional(subject->rules);
  check_mode mode = {.subject = subject, .heap_limit = subject->rules->heap_limit};
  for (unsigned i = 0; i < cases->len; i++) {
    g_autoptr(trial) run = mode_examine(mode, cases->pdata[i]);
    uint32_t kind = run->outcome.fault.kind;
    if (!trial_has_fault(run) || kind == REPLAY_NULL || kind == REPLAY_HEAP_LIMIT)
      continue;
    g_autofree char *cause = brief_cause(subject, run);
    remark(result, "in %s, %s. The %s rules do not ask for it.", run->source->path, cause,
           subject->rules->name);
  }
}

search_result *search_for_fault(search_plan plan) {
  solution *subject = plan.subject;
  search_result *result = search_all_traces(plan);
  if (result->obstacle && subject->may_change_bits) {
    solution_change_bits(subject);
    search_result *other = search_all_traces(plan);
    if (other->obstacle)
      solution_change_bits(subject);
    result = other->obstacle ? keep(result, other) : keep(other, result);
  } else if (result->found && subject->may_change_bits && subject->bits == 64) {
    result = consider_32_bits(result, plan);
  }
  if (!result->found && !result->obstacle)
    try_optional_cases(result, subject);
  progress_end();
  return result;
}

void search_result_free(search_result *self) {
  g_clear_pointer(&self->obstacle, trial_free);
  g_clear_pointer(&self->found, finding_free);
  g_ptr_array_unref(self->remarks);
  g_ptr_array_unref(self->passes);
  g_free(self);
}
