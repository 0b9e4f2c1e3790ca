#include "scorecard.h"

scorecard *scorecard_new(const char *allocator_name, const GPtrArray *traces,
                         const lab_rules *rules, const lab_settings *settings) {
  scorecard *self = g_malloc0(sizeof *self + traces->len * sizeof *self->results);
  self->allocator = g_strdup(allocator_name);
  self->rules = rules;
  self->rules_reason = settings->rules ? "from --rules" : "the default";
  self->reference_kops =
      settings->reference_kops > 0 ? settings->reference_kops : rules->reference_kops;
  self->count = traces->len;
  for (size_t i = 0; i < self->count; i++) {
    self->results[i].source = traces->pdata[i];
    if (!settings->rules && self->results[i].source->rules == rules)
      self->rules_reason = "from the traces' header";
  }
  return self;
}

void scorecard_free(scorecard *self) {
  for (size_t i = 0; i < self->count; i++)
    g_free(self->results[i].fault);
  g_free(self->allocator);
  g_free(self->settings);
  g_free(self);
}

points scorecard_points(const scorecard *self) {
  return points_earned(self->results, self->count, self->rules, self->reference_kops);
}
