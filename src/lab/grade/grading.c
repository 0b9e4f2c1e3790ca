#include "grading.h"

#include "overfit.h"

#include "io/message.h"
#include "lab/solution/verdict.h"

typedef struct batch {
  const GPtrArray *traces, *scaled;
  GAsyncQueue *finished;
} batch;

static void verify(void *item, void *data) {
  submission *self = item;
  const batch *set = data;
  if (self->subject) {
    self->evaluated = evaluation_verify(self->subject, set->traces, false);
    self->reason = g_strdup(evaluation_fault(self->evaluated));
  }
  if (!self->reason)
    overfit_measure(self, set->scaled);
  g_async_queue_push(set->finished, self);
}

static void verify_all(const GPtrArray *roster, const GPtrArray *traces, unsigned jobs) {
  g_autoptr(GPtrArray) scaled = overfit_traces(traces);
  g_autoptr(GAsyncQueue) finished = g_async_queue_new();
  batch set = {traces, scaled, finished};
  int threads = (int)(jobs ? jobs : MIN(g_get_num_processors(), GRADING_MAX_JOBS));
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
    if (each->reason || !each->evaluated)
      continue;
    progress("timed %u of %u", i, roster->len);
    evaluation_time(each->evaluated, each->subject);
    each->reason = g_strdup(evaluation_fault(each->evaluated));
    noisy += each->evaluated->is_noisy;
  }
  progress_end();
  if (noisy)
    note("the machine was too noisy for repeatable points on %u of %u", noisy, roster->len);
  return true;
}

bool grading_run(const GPtrArray *roster, const GPtrArray *traces, const lab_rules *rules,
                 unsigned jobs) {
  for (unsigned i = 0; i < roster->len; i++) {
    solution *subject = ((submission *)roster->pdata[i])->subject;
    if (subject)
      subject->rules = rules;
  }
  verify_all(roster, traces, jobs);
  return time_all(roster);
}
