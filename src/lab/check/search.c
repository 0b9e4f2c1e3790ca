#include "search.h"

#include "cases.h"
#include "investigate.h"
#include "io/message.h"
#include "lab/solution/compile.h"
#include "lab/solution/verdict.h"
#include "layout.h"
#include "listing.h"
#include "suspects.h"
#include "sweep.h"

enum {
  MAX_FINDINGS = 3,
  /* Failures that are shrunk and examined. Most are the same fault seen again. */
  MAX_EXAMINED = 5,
};

/* In seconds of work. More lets a stubborn trace shrink further, and keeps the user waiting. */
#define SHRINK_SECONDS 0.8
#define ADVICE_SECONDS 0.3
/* Once there is a fault to report, the search for others ends this long after it began. */
#define SEARCH_SECONDS 1.0
/* In a hurry, one trace gets the first of these until the pass has taken the second, and each of
 * the rest gets the third. More finds a slow solution's faults later in a trace. */
#define TRACE_SECONDS 1.0
#define PASS_SECONDS 2.0
#define LATE_TRACE_SECONDS 0.1

typedef struct search {
  search_plan plan;
  search_result *result;
  double deadline;
  GHashTable *symptoms; /* those that have been examined */
  GHashTable *probed;   /* each trace's trial under MODE_PROBED, for the other modes to consult */
  GPtrArray *deferred;  /* failures that the course's driver would not see */
  bool has_looped;
  unsigned failed_modes; /* a bit for each that has shown a fault */
} search;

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
  g_autoptr(symbols) names = symbols_open(subject, run->request.is_probed);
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

bool search_has_fault(const search_result *self) {
  return self->findings->len && ((finding *)self->findings->pdata[0])->severity != SEVERITY_ADVICE;
}

/* The later modes show faults that the first two cannot, and are quick on the cases until they do.
 */
static bool is_quick(const search *self, mode_kind kind, const GPtrArray *traces) {
  return kind > MODE_OPTIMIZED && traces == self->plan.cases && !(self->failed_modes & 1u << kind);
}

static bool is_over(const search *self, mode_kind kind, const GPtrArray *traces) {
  if (self->result->obstacle || !search_has_fault(self->result))
    return self->result->obstacle;
  bool is_spent =
      g_hash_table_size(self->symptoms) >= MAX_EXAMINED || mode_work_seconds() > self->deadline;
  return !self->plan.shrinks || (is_spent && !is_quick(self, kind, traces));
}

/* A heap that runs out is a fault only on a trace that the solution has to pass. Elsewhere, it
 * shows waste. */
static finding_severity severity_of(const search *self, check_mode mode, const trial *run) {
  bool is_required = self->plan.workloads_first &&
                     g_ptr_array_find((GPtrArray *)self->plan.workloads, run->source, NULL);
  if (is_required && mode.kind == MODE_OPTIMIZED && !g_ptr_array_find(self->deferred, run, NULL))
    return SEVERITY_FAILS_TRACES;
  return trial_ran_out(run) && !is_required ? SEVERITY_ADVICE : SEVERITY_FAULT;
}

/* Failures that look alike are examined once. */
static bool is_new_symptom(search *self, check_mode mode, const trial *run) {
  const job_outcome *outcome = &run->outcome;
  g_autoptr(symbols) names = symbols_open(mode.subject, run->request.is_probed);
  const char *function = outcome->stack.depth && outcome->verdict != VERDICT_HUNG
                             ? symbols_function(names, outcome->stack.places[0])
                             : "";
  return g_hash_table_add(
      self->symptoms, g_strdup_printf("%u %u %s %d", outcome->verdict, outcome->fault.kind,
                                      function, trial_ran_out(run) && mode.kind == MODE_OPTIMIZED));
}

static const char *first_function(const finding *found) {
  g_autoptr(GArray) suspects = suspects_for(found);
  return suspects->len ? g_array_index(suspects, suspect, 0).function : "";
}

static int compare_findings(const void *a, const void *b) {
  return (int)(*(finding *const *)a)->severity - (int)(*(finding *const *)b)->severity;
}

static bool is_readable(const finding *found) {
  return found->reproducer->op_count <= LISTING_MAX_OPS;
}

/* Two findings count as one fault if both point to the same function first. So do two heaps that
 * ran out, and a trace that would not shrink and one that fails in the same way. */
static bool is_same_fault(const finding *one, const finding *other) {
  const job_outcome *left = &one->failure->outcome, *right = &other->failure->outcome;
  return g_str_equal(first_function(one), first_function(other)) ||
         (trial_ran_out(one->failure) && trial_ran_out(other->failure)) ||
         (is_readable(one) != is_readable(other) && left->verdict == right->verdict &&
          left->fault.kind == right->fault.kind);
}

static void record(GPtrArray *findings, finding *found) {
  for (unsigned i = 0; i < findings->len; i++) {
    finding *known = findings->pdata[i];
    if (!is_same_fault(known, found))
      continue;
    bool is_clearer =
        !is_readable(known) && found->reproducer->op_count < known->reproducer->op_count;
    findings->pdata[i] = is_clearer ? found : known;
    finding_absorb(findings->pdata[i], is_clearer ? known : found);
    found = NULL;
    break;
  }
  if (found)
    g_ptr_array_add(findings, found);
  g_ptr_array_sort(findings, compare_findings);
  g_ptr_array_set_size(findings, (int)MIN(findings->len, MAX_FINDINGS));
}

static void examine(search *self, check_mode mode, const trial *run) {
  search_result *result = self->result;
  g_autofree char *text = verdict_text(run);
  if (run->outcome.verdict == VERDICT_TIMED_OUT) {
    remark(result, "%s; the rest of that trace is unchecked.", text);
    return;
  }
  finding_severity severity = severity_of(self, mode, run);
  if ((severity == SEVERITY_ADVICE && !layout_unused_gap(run).end) ||
      !is_new_symptom(self, mode, run))
    return;
  progress("shrinking %s", run->source->path);
  mode.has_short_timeout = false;
  mode.time_limit = 0;
  mode.is_brief = false;
  mode.runs_twice &= run->outcome.round > 1;
  double seconds = severity == SEVERITY_ADVICE ? ADVICE_SECONDS : SHRINK_SECONDS;
  g_autoptr(finding) found = investigate(mode, run, self->plan.shrinks ? seconds : 0);
  if (!found) {
    if (!self->has_looped)
      remark(result, "once, but not when it was repeated: %s.", text);
  } else if (is_mere_complaint(found->failure)) {
    remark_on_checker(result, found);
  } else {
    found->severity = severity;
    self->has_looped |= run->outcome.verdict == VERDICT_HUNG;
    record(result->findings, g_steal_pointer(&found));
  }
}

/* Takes the trial. */
static void consider(search *self, check_mode mode, const GPtrArray *traces, trial *taken) {
  g_autoptr(trial) run = taken;
  search_result *result = self->result;
  const trace *source = run->source;
  if (is_over(self, mode.kind, traces))
    return;
  if (trial_never_ran(run)) {
    result->obstacle = g_steal_pointer(&run);
    return;
  }
  trial *lucky = mode.runs_twice ? trial_with_drivers_fill(mode.subject, run) : NULL;
  if (lucky) {
    g_ptr_array_add(result->passes, lucky);
    g_ptr_array_add(self->deferred, g_steal_pointer(&run));
    return;
  }
  const trial *probed = g_hash_table_lookup(self->probed, source);
  bool is_known = mode.kind == MODE_OPTIMIZED && probed && trial_has_fault(probed);
  if (trial_has_fault(run) && run->outcome.verdict != VERDICT_FLOODED && !is_known)
    examine(self, mode, run);
  if (trial_has_fault(run) && !(probed && trial_has_fault(probed)))
    self->failed_modes |= 1u << mode.kind;
  if (mode.kind == MODE_PROBED)
    g_hash_table_insert(self->probed, (void *)source, g_steal_pointer(&run));
  else if (mode.kind == MODE_OPTIMIZED && !trial_has_fault(run) && traces == self->plan.workloads)
    g_ptr_array_add(result->passes, g_steal_pointer(&run));
}

static void search_in_mode(search *self, mode_kind kind, const GPtrArray *traces) {
  check_mode mode = {
      .kind = kind, .subject = self->plan.subject, .is_brief = self->plan.is_hurried};
  mode.runs_twice =
      kind == MODE_OPTIMIZED && self->plan.workloads_first && traces == self->plan.workloads;
  g_autoptr(GPtrArray) due = g_ptr_array_new();
  for (unsigned i = 0; i < traces->len; i++) {
    const trial *probed = g_hash_table_lookup(self->probed, traces->pdata[i]);
    if (kind <= MODE_OPTIMIZED || (probed && mode_applies(mode, probed)))
      g_ptr_array_add(due, traces->pdata[i]);
  }
  double late = self->plan.is_hurried && kind == MODE_OPTIMIZED ? mode_work_seconds() + PASS_SECONDS
                                                                : G_MAXDOUBLE;
  for (unsigned next = 0; next < due->len && !is_over(self, kind, traces);) {
    progress("pass %d of %d: %s", kind + 1, MODE_COUNT, ((const trace *)due->pdata[next])->path);
    mode.has_short_timeout = self->has_looped;
    if (late < G_MAXDOUBLE)
      mode.time_limit = mode_work_seconds() > late ? LATE_TRACE_SECONDS : TRACE_SECONDS;
    bool has_deadline = search_has_fault(self->result) && !is_quick(self, kind, traces);
    g_autoptr(GPtrArray) runs = sweep(mode, due, next, has_deadline ? self->deadline : late);
    for (unsigned i = 0; i < runs->len; i++, next++)
      consider(self, mode, traces, runs->pdata[i]);
  }
}

/* The traces that the solution has to pass come first, as they are scored. */
static search_result *search_at_these_bits(search_plan plan) {
  search_result *result = g_new0(search_result, 1);
  result->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
  result->remarks = g_ptr_array_new_with_free_func(g_free);
  result->passes = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
  g_autoptr(GHashTable) symptoms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) probed =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)trial_free);
  g_autoptr(GPtrArray) deferred = g_ptr_array_new_with_free_func((GDestroyNotify)trial_free);
  compile_all(plan.subject);
  search self = {.plan = plan,
                 .result = result,
                 .deadline = mode_work_seconds() + SEARCH_SECONDS,
                 .symptoms = symptoms,
                 .probed = probed,
                 .deferred = deferred};
  if (plan.workloads_first)
    search_in_mode(&self, MODE_OPTIMIZED, plan.workloads);
  if (deferred->len && !result->obstacle)
    examine(&self,
            (check_mode){.kind = MODE_OPTIMIZED, .subject = plan.subject, .runs_twice = true},
            deferred->pdata[0]);
  self.deadline = MAX(self.deadline, mode_work_seconds() + SHRINK_SECONDS);
  for (mode_kind kind = 0; kind < MODE_COUNT; kind++)
    search_in_mode(&self, kind, plan.cases);
  for (mode_kind kind = 0; kind < MODE_COUNT; kind++)
    if (kind != MODE_OPTIMIZED || !plan.workloads_first)
      search_in_mode(&self, kind, plan.workloads);
  return result;
}

static search_result *keep(search_result *kept, search_result *dropped) {
  search_result_free(dropped);
  return kept;
}

static bool passes_reproducer(const finding *found) {
  check_mode quick = found->mode;
  quick.has_short_timeout = true;
  g_autoptr(trial) run = mode_examine(quick, found->reproducer);
  return run->outcome.verdict == VERDICT_PASSED;
}

/* The course may build for 32 bits. A fault that shows only at 64 bits would then be no fault, and
 * would hide any that matters to the student. */
static search_result *consider_32_bits(search_result *wide, search_plan plan) {
  solution *subject = plan.subject;
  finding *first = wide->findings->pdata[0];
  subject->bits = 32;
  search_result *narrow = passes_reproducer(first) ? search_at_these_bits(plan) : NULL;
  finding *other = narrow && search_has_fault(narrow) ? narrow->findings->pdata[0] : NULL;
  subject->bits = 64;
  if (!narrow)
    return wide;
  if (narrow->obstacle || (other && passes_reproducer(other)))
    return keep(wide, narrow);
  subject->bits = 32;
  first->passes_at_32_bits = true;
  first->severity = SEVERITY_ADVICE;
  g_ptr_array_add(narrow->findings, g_ptr_array_steal_index(wide->findings, 0));
  return keep(narrow, wide);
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
  if (subject->lacks_realloc)
    remark(result,
           "it has no working mm_realloc, so each realloc was a malloc, a copy and a free.");
}

unsigned search_count_finished(const search_result *self) {
  unsigned count = 0;
  for (unsigned i = 0; i < self->passes->len; i++)
    count += ((const trial *)self->passes->pdata[i])->outcome.verdict == VERDICT_PASSED;
  return count;
}

search_result *search_for_faults(search_plan plan) {
  solution *subject = plan.subject;
  search_result *result = search_at_these_bits(plan);
  if (result->obstacle && subject->may_change_bits) {
    solution_change_bits(subject);
    search_result *other = search_at_these_bits(plan);
    if (other->obstacle)
      solution_change_bits(subject);
    result = other->obstacle ? keep(result, other) : keep(other, result);
  } else if (search_has_fault(result) && subject->may_change_bits && subject->bits == 64 &&
             !subject->needs.has_makefile) {
    result = consider_32_bits(result, plan);
  }
  if (!search_has_fault(result) && !result->obstacle)
    try_optional_cases(result, subject);
  unsigned unfinished = result->passes->len - search_count_finished(result);
  if (unfinished)
    remark(
        result,
        "it is slow, so %u of the traces ran only in part. With --timeout, each runs for as many "
        "seconds as you give.",
        unfinished);
  progress_end();
  return result;
}

void search_result_free(search_result *self) {
  g_clear_pointer(&self->obstacle, trial_free);
  g_ptr_array_unref(self->findings);
  g_ptr_array_unref(self->remarks);
  g_ptr_array_unref(self->passes);
  g_free(self);
}
