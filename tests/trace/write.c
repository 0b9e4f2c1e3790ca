#include "text.h"
#include "unit.h"

static void assert_converts(const char *text, const char *rules, const char *expected) {
  g_autoptr(trace) source = trace_from_text(text);
  g_autofree char *written = trace_to_text(source, rules_named(rules));
  assert_string_equal(written, expected);
  g_autoptr(trace) again = trace_from_text(written);
  assert_ptr_equal(again->rules, rules_named(rules));
}

TEST(writes_each_header) {
  const char *text = "2 9 3 0\na 8 100\nr 8 200\nf 8\n";
  assert_converts(text, "classic", "200\n1\n3\n1\na 0 100\nr 0 200\nf 0\n");
  assert_converts(text, "2012", "2\n1\n3\n0\na 0 100\nr 0 200\nf 0\n");
  assert_converts(text, "modern", "2\n1\n3\n200\na 0 100\nr 0 200\nf 0\n");
}

TEST(a_tiny_peak_does_not_change_the_generation) {
  assert_converts("a 0 1\n", "classic", "4\n1\n1\n1\na 0 1\n");
  assert_converts("a 0 1\n", "modern", "1\n1\n1\n4\na 0 1\n");
}

TEST(leaves_only_calls_that_every_driver_replays) {
  assert_converts("f -1\nc 5 10\nm 6 20 64\nw 6 1\nr 7 30\nr 7 0\nf 7\na 7 0\nr 7 9\n", "classic",
                  "60\n4\n6\n1\na 0 10\na 1 20\na 2 30\nf 2\na 3 1\nr 3 9\n");
}

TEST(classic_ids_stay_clear_of_the_signed_char) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (int i = 0; i < 300; i++)
    g_string_append(text, "a 0 8\nr 0 16\nf 0\n");
  g_autoptr(trace) source = trace_from_text(text->str);
  g_autofree char *written = trace_to_text(source, rules_named("classic"));
  g_autoptr(trace) again = trace_from_text(written);
  for (size_t i = 0; i < again->op_count; i++)
    assert_in_range(again->origins[i].id % 256, 0, 127);
  /* The driver asserts that the header's count of ids is the highest id plus one. */
  assert_int_equal(again->origins[again->op_count - 1].id, 555);
  assert_true(g_str_has_prefix(written, "16\n556\n900\n1\n"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(writes_each_header),
      cmocka_unit_test(a_tiny_peak_does_not_change_the_generation),
      cmocka_unit_test(leaves_only_calls_that_every_driver_replays),
      cmocka_unit_test(classic_ids_stay_clear_of_the_signed_char),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
