#include "feedback.h"

#include "io/json.h"
#include "io/text.h"

#include <math.h>

static double to_tenths(double value) {
  return round(10 * value) / 10;
}

static json_t *verdict_test(const char *name, bool has_passed, const char *output) {
  return json_pack("{so ss so}", "name", json_text(name), "status",
                   has_passed ? "passed" : "failed", "output", json_text(output));
}

static json_t *scored_test(const char *name, double score, double max_score, const char *output) {
  return json_pack("{ss sf sf ss}", "name", name, "score", to_tenths(score), "max_score", max_score,
                   "output", output);
}

static json_t *trace_test(const submission *self, const trace_result *result) {
  g_autofree char *name = g_filename_display_basename(result->source->path);
  g_autofree char *text =
      result->fault ? submission_shown_text(self, result->fault)
      : result_kops(result) > 0
          ? g_strdup_printf("%.1f%% of the heap, %.0f Kops/s", 100 * result_utilization(result),
                            result_kops(result))
          : g_strdup_printf("%.1f%% of the heap", 100 * result_utilization(result));
  return verdict_test(name, !result->fault, text);
}

/* In Gradescope's form. */
static json_t *list_tests(const submission *self, const lab_rules *rules) {
  points earned = submission_points(self);
  g_autofree char *note = submission_note(self);
  g_autofree char *utilization = g_strdup_printf("%.1f%% of the heap", 100 * earned.utilization);
  g_autofree char *throughput = g_strdup_printf("%.0f Kops/s", earned.kops);
  bool has_figures = !self->reason || earned.total > 0;
  json_t *tests = json_pack("[o o o]", verdict_test("Correctness", !self->reason, note),
                            scored_test("Utilization", earned.for_utilization,
                                        rules->utilization.points, has_figures ? utilization : ""),
                            scored_test("Throughput", earned.for_throughput,
                                        rules->throughput.points, has_figures ? throughput : ""));
  for (size_t i = 0; self->evaluated && i < self->evaluated->card->count; i++)
    json_array_append_new(tests, trace_test(self, &self->evaluated->card->results[i]));
  if (self->diagnosis && *self->diagnosis) {
    g_autofree char *diagnosis = submission_shown_text(self, self->diagnosis);
    json_array_append_new(tests, verdict_test("Diagnosis", false, diagnosis));
  }
  return tests;
}

void feedback_gradescope(const submission *self, const lab_rules *rules, FILE *stream) {
  g_autofree char *note = submission_note(self);
  /* The formats keep a student's words from being taken for HTML. */
  json_print(stream, JSON_ROUNDED,
             json_pack("{sf ss ss ss so}", "score", to_tenths(submission_points(self).total),
                       "output", note, "output_format", "text", "test_output_format", "text",
                       "tests", list_tests(self, rules)));
}

static const char *text_of(const json_t *test, const char *key) {
  return json_string_value(json_object_get(test, key));
}

void feedback_autolab(const submission *self, const lab_rules *rules, FILE *stream) {
  json_t *tests = list_tests(self, rules);
  for (size_t i = 0; i < json_array_size(tests); i++) {
    const json_t *test = json_array_get(tests, i);
    const char *raw = text_of(test, "output");
    g_autofree char *output = text_printable(raw, strlen(raw));
    text_print_padded(stream, text_of(test, "name"), 0);
    if (text_of(test, "status"))
      fprintf(stream, ": %s", text_of(test, "status"));
    else
      fprintf(stream, ": %.1f of %.0f", json_real_value(json_object_get(test, "score")),
              json_real_value(json_object_get(test, "max_score")));
    fprintf(stream, "%s%s\n", strchr(output, '\n') ? "\n" : *output ? ": " : "", output);
  }
  json_decref(tests);
  points earned = submission_points(self);
  fprintf(stream, "{\"scores\": {\"Utilization\": %.1f, \"Throughput\": %.1f}}\n",
          earned.for_utilization, earned.for_throughput);
}
