#include "overfit.h"

#include "lab/solution/verdict.h"
#include "trace/script.h"

/* Far enough from 1 to miss a special case for a size, and near enough to be the same workload. */
static const double scales[] = {0.75, 1.1};

static trace *scale_trace(const trace *source, double scale) {
  g_autoptr(GArray) script = script_of(source, source->op_count);
  for (unsigned i = 0; i < script->len; i++) {
    uint32_t *size = &g_array_index(script, script_call, i).size;
    if (*size)
      *size = (uint32_t)CLAMP(*size * scale, 1, TRACE_MAX_SIZE);
  }
  g_autofree char *name = g_strdup_printf("%s with sizes times %g", source->path, scale);
  /* Without rules of its own, it gets an ample heap: the lab's limit is for the lab's sizes. */
  trace *scaled = script_trace(script, name, NULL);
  scaled->weight = source->weight;
  return scaled;
}

GPtrArray *overfit_traces(const GPtrArray *traces) {
  GPtrArray *scaled = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
  for (size_t i = 0; i < G_N_ELEMENTS(scales); i++)
    for (unsigned j = 0; j < traces->len; j++)
      g_ptr_array_add(scaled, scale_trace(traces->pdata[j], scales[i]));
  return scaled;
}

void overfit_measure(submission *self, const GPtrArray *scaled) {
  g_autoptr(scorecard) card =
      scorecard_new(self->name, scaled, self->subject->rules, self->subject->settings);
  for (size_t i = 0; i < card->count; i++) {
    const trace *source = card->results[i].source;
    g_autoptr(trial) run = trial_new(self->subject, source, trial_request(self->subject, source));
    if (run->outcome.verdict != VERDICT_PASSED) {
      g_autofree char *cause = verdict_cause(run);
      self->remark = g_strdup_printf("fails on %s: %s", source->path, cause);
      return;
    }
    card->results[i].heap_bytes = run->outcome.heap_size;
  }
  self->overfit =
      scorecard_points(self->evaluated->card).utilization - scorecard_points(card).utilization;
}
