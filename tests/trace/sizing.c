#include "unit.h"

#include "trace/sizing.h"

/* Completes from `edge` up, but for the sizes in `hole`; and also at `island`. */
typedef struct landscape {
  uint64_t edge, hole[2], island;
} landscape;

static bool completes(void *context, uint64_t size) {
  const landscape *land = context;
  assert_int_equal(size % 8, 0);
  assert_in_range(size, 1001, 100000);
  return size == land->island ||
         (size >= land->edge && (size < land->hole[0] || size > land->hole[1]));
}

static sizing search(landscape land, unsigned probes) {
  return sizing_search(&(sizing_problem){.completes = completes,
                                         .context = &land,
                                         .too_small = 1000,
                                         .limit = 100000,
                                         .step = 8,
                                         .probes = probes});
}

TEST(finds_a_plain_edge_anywhere) {
  for (uint64_t edge = 1008; edge < 80000; edge += 8 * (1 + edge / 100)) {
    sizing found = search((landscape){.edge = edge}, 4);
    assert_int_equal(found.smallest, edge);
    assert_int_equal(found.last_failure, 0);
    assert_in_range(found.suggested, edge * 110 / 100, edge * 115 / 100);
  }
}

TEST(finds_a_smaller_size_that_bisection_skips) {
  sizing found = search((landscape){.edge = 2000, .island = 1104}, 1000);
  assert_int_equal(found.smallest, 1104);
  assert_true(found.is_exact);
  assert_int_equal(found.last_failure, 1992);
  assert_true(found.suggested > 2190);
}

TEST(the_margin_clears_larger_sizes_that_fail) {
  sizing found = search((landscape){.edge = 2000, .hole = {2200, 2296}}, 1000);
  assert_int_equal(found.smallest, 2000);
  assert_int_equal(found.last_failure, 2296);
  assert_true(found.suggested > 2525);
}

TEST(the_suggestion_completes_even_if_no_probe_saw_the_hole) {
  for (uint64_t start = 20008; start < 30000; start += 200) {
    landscape land = {.edge = 20000, .hole = {start, start + 800}};
    assert_true(completes(&land, search(land, 1).suggested));
  }
}

TEST(says_when_it_only_sampled) {
  assert_false(search((landscape){.edge = 2000}, 12).is_exact);
}

TEST(gives_up_at_the_limit) {
  assert_int_equal(search((landscape){.edge = 100008}, 12).smallest, 0);
  sizing found = search((landscape){.edge = 100000}, 12);
  assert_int_equal(found.smallest, 100000);
  assert_int_equal(found.suggested, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(finds_a_plain_edge_anywhere),
      cmocka_unit_test(finds_a_smaller_size_that_bisection_skips),
      cmocka_unit_test(the_margin_clears_larger_sizes_that_fail),
      cmocka_unit_test(the_suggestion_completes_even_if_no_probe_saw_the_hole),
      cmocka_unit_test(says_when_it_only_sampled),
      cmocka_unit_test(gives_up_at_the_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
