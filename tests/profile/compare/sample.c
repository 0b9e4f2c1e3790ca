#include "unit.h"

#include "profile/compare/sample.h"

#define SAMPLE(...)                                                                                \
  g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)), (double[]){__VA_ARGS__},          \
                      G_N_ELEMENTS(((double[]){__VA_ARGS__})))

static bool differ(GArray *a, GArray *b) {
  bool answer = samples_differ(a, b);
  assert_int_equal(samples_differ(b, a), answer);
  g_array_unref(a);
  g_array_unref(b);
  return answer;
}

TEST(one_disturbed_run_moves_neither_median_nor_spread) {
  g_autoptr(GArray) sample = SAMPLE(11, 900, 10, 8, 9);
  assert_float_equal(sample_median(sample), 10, 1e-6);
  assert_float_equal(sample_spread(sample), 0.1, 1e-6);
  assert_true(g_array_index(sample, double, 0) == 11);
}

TEST(an_even_count_takes_the_mean_of_the_middle_two) {
  g_autoptr(GArray) sample = SAMPLE(4, 1, 2, 100);
  assert_float_equal(sample_median(sample), 3, 1e-6);
}

TEST(zeros_have_no_spread) {
  g_autoptr(GArray) sample = SAMPLE(0, 0);
  assert_float_equal(sample_spread(sample), 0, 0);
}

/* Of the 252 ways to rank five values against five, 8 have two pairs or fewer out of order, which
 * is 3.2%; 14 have three or fewer, which is 5.6%. */
TEST(the_edge_of_the_noise_is_that_of_the_exact_test) {
  assert_true(differ(SAMPLE(1, 2, 3, 4, 7.5), SAMPLE(6, 7, 8, 9, 10)));
  assert_false(differ(SAMPLE(1, 2, 3, 4, 8.5), SAMPLE(6, 7, 8, 9, 10)));
}

TEST(three_runs_prove_nothing_and_four_can) {
  assert_false(differ(SAMPLE(1, 2, 3), SAMPLE(70, 80, 90)));
  assert_true(differ(SAMPLE(1, 2, 3, 4), SAMPLE(60, 70, 80, 90)));
}

TEST(equal_values_do_not_differ) {
  assert_false(differ(SAMPLE(5, 5, 5, 5, 5), SAMPLE(5, 5, 5, 5, 5)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_disturbed_run_moves_neither_median_nor_spread),
      cmocka_unit_test(an_even_count_takes_the_mean_of_the_middle_two),
      cmocka_unit_test(zeros_have_no_spread),
      cmocka_unit_test(the_edge_of_the_noise_is_that_of_the_exact_test),
      cmocka_unit_test(three_runs_prove_nothing_and_four_can),
      cmocka_unit_test(equal_values_do_not_differ),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
