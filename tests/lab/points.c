#include "unit.h"

#include "lab/score/points.h"

enum { TRACES = 2 };

/* Utilizations of 50% and 90%; speeds of 2,000 and 12,000 Kops/s, the second for twice as long. */
static points earned(const char *rules, trace_weight first, trace_weight second, char *fault) {
  const trace traces[TRACES] = {{.op_count = 2000, .peak_bytes = 50, .weight = first},
                                {.op_count = 24000, .peak_bytes = 90, .weight = second}};
  const trace_result results[TRACES] = {
      {.source = &traces[0], .heap_bytes = 100, .seconds = {.best = 0.001}, .fault = fault},
      {.source = &traces[1], .heap_bytes = 100, .seconds = {.best = 0.002}}};
  return points_earned(results, TRACES, rules_named(rules), 5000);
}

#define assert_near(value, expected) assert_float_equal((float)(value), expected, 0.01f)

TEST(classic_ignores_weights_and_caps_throughput) {
  points got = earned("classic", TRACE_UNSCORED, TRACE_SCORED, NULL);
  assert_near(got.for_utilization, 42);
  assert_near(got.for_throughput, 40);
  assert_near(got.total, 82);
  assert_false(got.ignores_weights);
}

TEST(in_2012_throughput_is_all_ops_over_all_time) {
  points got = earned("2012", TRACE_SCORED, TRACE_SCORED, NULL);
  assert_near(got.kops, 8666.667f);
  assert_near(got.for_utilization, 19.06f);
  assert_near(got.for_throughput, 20.09f);
}

TEST(modern_throughput_is_a_harmonic_mean_against_the_reference) {
  points got = earned("modern", TRACE_SCORED, TRACE_SCORED, NULL);
  assert_near(got.kops, 3428.571f);
  assert_near(got.for_utilization, 47.37f);
  assert_near(got.for_throughput, 18.57f);
}

TEST(a_course_may_take_a_geometric_mean_and_demand_a_least_utilization) {
  const trace traces[TRACES] = {{.op_count = 2000, .peak_bytes = 50},
                                {.op_count = 8000, .peak_bytes = 90}};
  const trace_result results[TRACES] = {
      {.source = &traces[0], .heap_bytes = 100, .seconds = {.best = 0.001}},
      {.source = &traces[1], .heap_bytes = 100, .seconds = {.best = 0.001}}};
  lab_rules rules = *rules_named("classic");
  rules.mean = MEAN_GEOMETRIC;
  assert_near(points_earned(results, TRACES, &rules, 0).kops, 4000);
  rules.utilization.required = 0.75;
  assert_near(points_earned(results, TRACES, &rules, 0).total, 0);
}

TEST(weights_choose_what_a_trace_counts_for) {
  points got = earned("modern", TRACE_UTILIZATION_ONLY, TRACE_THROUGHPUT_ONLY, NULL);
  assert_near(got.utilization, 0.5f);
  assert_near(got.kops, 12000);
  assert_near(got.total, 40);
  assert_near(earned("2012", TRACE_UNSCORED, TRACE_SCORED, NULL).utilization, 0.9f);
}

TEST(if_no_trace_counts_then_all_do) {
  points got = earned("2012", TRACE_UNSCORED, TRACE_UNSCORED, NULL);
  assert_true(got.ignores_weights);
  assert_near(got.utilization, 0.7f);
}

TEST(a_failure_costs_every_point_even_on_an_unscored_trace) {
  points got = earned("2012", TRACE_UNSCORED, TRACE_SCORED, "overlap");
  assert_int_equal(got.failures, 1);
  assert_near(got.total, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(classic_ignores_weights_and_caps_throughput),
      cmocka_unit_test(in_2012_throughput_is_all_ops_over_all_time),
      cmocka_unit_test(modern_throughput_is_a_harmonic_mean_against_the_reference),
      cmocka_unit_test(a_course_may_take_a_geometric_mean_and_demand_a_least_utilization),
      cmocka_unit_test(weights_choose_what_a_trace_counts_for),
      cmocka_unit_test(if_no_trace_counts_then_all_do),
      cmocka_unit_test(a_failure_costs_every_point_even_on_an_unscored_trace),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
