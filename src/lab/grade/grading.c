#include "grading.h"

#include "overfit.h"

#include "io/message.h"
#include "lab/check/cases.h"
#include "lab/check/explain.h"
#include "lab/check/search.h"
#include "lab/solution/verdict.h"

typedef struct batch {
  const grading_plan *plan;
  GPtrArray *scaled;
  GAsyncQueue *finished;
} batch;

static void verify(void *item, void *data) {
  submission *self = item;
  const batch *set = data;
  if (self->subject) {
    bool is_thorough = set->plan->diagnoses || self->subject->settings->gives_partial_credit;
    self->evaluated = evaluation_verify(self->subject, set->plan->traces, is_thorough);
    self->reason = g_strdup(evaluation_fault(self->evaluated));
  }
  if (!self->reason)
    overfit_measure(self, set->scaled);
  g_async_queue_push(set->finished, self);
}

static void verify_all(const GPtrArray *roster, const grading_plan *plan) {
  g_autoptr(GPtrArray) scaled = overfit_traces(plan->traces);
  g_autoptr(GAsyncQueue) finished = g_async_queue_new();
  batch set = {plan, scaled, finished};
  int threads = (int)(plan->jobs ? plan->jobs : MIN(g_get_num_processors(), GRADING_MAX_JOBS));
  GThreadPool *pool = g_thread_pool_new(verify, &set, threads, FALSE, NULL);
  for (unsigned i = 0; i < roster->len; i++)
    g_thread_pool_push(pool, roster->pdata[i], NULL);
  for (unsigned i = 0; i < roster->len; i++) {
    progress("verified %u of %u", i, roster->len);
    g_async_queue_pop(finished);
  }
  g_thread_pool_free(pool, FALSE, TRUE);
}

static bool time_all(const GPtrArray *roster) {
  unsigned noisy = 0;
  for (unsigned i = 0; i < roster->len; i++) {
    submission *each = roster->pdata[i];
    if (each->evaluated && each->evaluated->loading->outcome.verdict == VERDICT_NO_RUNNER) {
      verdict_report_not_run(each->evaluated->loading, each->subject);
      return false;
    }
    if (!each->evaluated || (each->reason && !each->subject->settings->gives_partial_credit))
      continue;
    progress("timed %u of %u", i, roster->len);
    evaluation_time(each->evaluated, each->subject);
    g_free(each->reason);
    each->reason = g_strdup(evaluation_fault(each->evaluated));
    noisy += each->evaluated->is_noisy;
  }
  progress_end();
  if (noisy)
    note("the machine was too noisy for repeatable points on %u of %u", noisy, roster->len);
  return true;
}

/* What snug check says, or the compiler. */
static char *diagnose(const submission *self, const GPtrArray *traces) {
  if (trial_never_ran(self->evaluated->loading))
    return g_strdup(self->evaluated->loading->output);
  g_autoptr(GPtrArray) cases = cases_required(self->subject->rules, 1);
  g_autoptr(search_result) result = search_for_faults((search_plan){.subject = self->subject,
                                                                    .workloads = traces,
                                                                    .workloads_first = true,
                                                                    .cases = cases,
                                                                    .shrinks = true});
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  explain(stream, result->findings);
  fclose(stream);
  return text;
}

bool grading_run(const GPtrArray *roster, const grading_plan *plan) {
  for (unsigned i = 0; i < roster->len; i++) {
    solution *subject = ((submission *)roster->pdata[i])->subject;
    if (subject)
      subject->rules = plan->rules;
  }
  verify_all(roster, plan);
  if (!time_all(roster))
    return false;
  for (unsigned i = 0; plan->diagnoses && i < roster->len; i++) {
    submission *each = roster->pdata[i];
    if (each->reason && each->evaluated)
      each->diagnosis = diagnose(each, plan->traces);
  }
  return true;
}
