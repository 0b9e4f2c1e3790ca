#include "scorecard.h"

#include "option.h"
#include "traces.h"

#include <math.h>

static double reference_kops = DEFAULT_REFERENCE_KOPS;

static gboolean parse_reference(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  char *end;
  reference_kops = g_ascii_strtod(value, &end);
  if (!*end && isfinite(reference_kops) && reference_kops > 0)
    return TRUE;
  return option_refuse(error, option, "a positive number of Kops/s", value);
}

const GOptionEntry reference_options[] = {
    {"reference", 0, 0, G_OPTION_ARG_CALLBACK, parse_reference,
     "The modern rules' reference speed (default: 9000)", "KOPS"},
    G_OPTION_ENTRY_NULL,
};

scorecard *scorecard_new(const char *allocator_name, const GPtrArray *traces,
                         const lab_rules *rules) {
  scorecard *self = g_malloc0(sizeof *self + traces->len * sizeof *self->results);
  self->allocator = g_strdup(allocator_name);
  self->rules = rules;
  self->rules_reason = rules_option ? "from --rules" : "the default";
  self->reference_kops = reference_kops;
  self->count = traces->len;
  for (size_t i = 0; i < self->count; i++) {
    self->results[i].source = traces->pdata[i];
    if (!rules_option && self->results[i].source->rules == rules)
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
