#include "shell.h"

/* Twenty blocks of 100 bytes. */
#define MAKE_TRACE "seq -f 'a %g 100' 20 >t;"

TEST(the_smallest_size_is_exact_for_a_short_trace) {
  assert_shell(MAKE_TRACE "snug size --strategy snug --alignment 8 --json t | python3 -c '"
                          "import json, sys; j = json.load(sys.stdin); r = j[\"results\"][0];"
                          "print(j[\"peak_bytes\"], r[\"exact\"], 2080 < r[\"smallest\"] < 2600,"
                          "      1.1 < r[\"suggested\"] / r[\"smallest\"] < 1.2)'",
               0, "2000 True True True\n", "");
}

TEST(sizes_every_strategy_by_default) {
  assert_shell(MAKE_TRACE "snug size t | grep -c '^[a-z-]*  *[0-9][0-9]* .*%'", 0, "9\n", "");
}

/* Every request of the second half passes all the holes of the first, in any of the lists. */
#define MAKE_LONG_TRACE                                                                            \
  "{ seq -f 'a %g 68' 16000; seq -f 'f %g' 1 2 16000; seq -f 'a %g 100' 16001 24000; } >t;"

TEST(a_long_trace_leaves_out_the_lists_unless_they_are_named) {
  assert_shell(MAKE_LONG_TRACE "snug size t | awk '/^[a-z-]* *[0-9]+ .*%/ { print $1 }'", 0,
               "snug\nbuddy\ntree\n",
               "snug size: left out segregated, explicit-address, explicit-lifo, implicit-best, "
               "implicit-next, implicit-first, which can take minutes *\n");
  assert_shell("seq -f 'a %g 100' 16000 | snug size --strategy segregated - | grep -c ^segregated",
               0, "1\n", "");
}

TEST(answers_for_the_default_strategy_first) {
  assert_shell(MAKE_TRACE "snug size t | awk 'NR == 4 { print $1 }'", 0, "snug\n", "");
}

/* Blocks of 100 bytes take 112 each, so the true answer is just over 672000. */
TEST(a_slow_list_is_sized_coarsely_and_not_called_exact) {
  assert_shell("seq -f 'a %g 100' 6000 | snug size --strategy explicit-lifo --json - | python3 -c '"
               "import json, sys; r = json.load(sys.stdin)[\"results\"][0];"
               "print(r[\"exact\"], 672000 < r[\"smallest\"] < 678000)'",
               0, "False True\n", "");
}

TEST(a_larger_alignment_needs_a_larger_buffer) {
  assert_shell(MAKE_TRACE "snug size --strategy snug --alignment 4096 t |"
                          "awk '$1 == \"snug\" { print ($2 > 19 * 4096) }'",
               0, "1\n", "");
}

TEST(a_request_for_no_bytes_still_needs_a_block) {
  assert_shell("seq -f 'a %g 0' 100 | snug size --strategy snug - |"
               "awk '$1 == \"snug\" { print ($2 > 100 * 16), $3 }'",
               0, "1 -\n", "");
}

#define SMALLEST                                                                                   \
  "smallest() { snug size --strategy snug \"$@\" | awk '$1 == \"snug\" { print $2 }'; };"
#define MAKE_DEVICE_TRACE                                                                          \
  "{ printf 'snug-trace 1\\n# pointer-size 4\\n'; seq -f 'a %g 10' $n; } >t;"

/* A further block of 10 bytes takes 16 with a 32-bit tag, and 12 with a 16-bit tag aligned to 4. */
TEST(sizes_are_those_of_the_build_that_is_named) {
  assert_shell(SMALLEST "for n in 100 101; do " MAKE_DEVICE_TRACE
                        "  echo $(smallest --small t) $(smallest --tag-bits 16 --alignment 4 t);"
                        "done | awk 'NR == 2 { print $1 - a, $2 - b } { a = $1; b = $2 }'",
               0, "16 12\n", "");
}

TEST(sixteen_bit_tags_cannot_hold_a_large_trace) {
  assert_shell("n=8000;" MAKE_DEVICE_TRACE "snug size --strategy snug --tag-bits 16 t", 1, "*",
               "*snug does not complete in 65536 bytes*");
}

TEST(says_when_the_pointers_are_not_the_targets) {
  assert_shell("n=9;" MAKE_DEVICE_TRACE "snug size --pointer-size 4 t", 0, "*4-byte pointers*", "");
  assert_shell("n=9;" MAKE_DEVICE_TRACE "snug size t", 0, "*", "*4-byte pointers*add --small*");
  assert_shell("n=9;" MAKE_DEVICE_TRACE "sed 's/size 4/size 8/' t | snug size --small -", 0, "*",
               "*8-byte pointers, and the target's have 4*");
  assert_shell(MAKE_TRACE "snug size --small t", 0, "*", "*does not give its pointer size*");
}

TEST(refuses_a_bad_alignment) {
  assert_shell("snug size --alignment 24 t", 2, "", "*--alignment takes a power of two from 4 *");
  assert_shell("snug size --alignment 4 t", 2, "", "*only the small build can align to 4*");
  assert_shell("snug size --tag-bits 8 t", 2, "", "*--tag-bits takes 16 or 32*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_smallest_size_is_exact_for_a_short_trace),
      cmocka_unit_test(sizes_every_strategy_by_default),
      cmocka_unit_test(a_long_trace_leaves_out_the_lists_unless_they_are_named),
      cmocka_unit_test(answers_for_the_default_strategy_first),
      cmocka_unit_test(a_slow_list_is_sized_coarsely_and_not_called_exact),
      cmocka_unit_test(a_larger_alignment_needs_a_larger_buffer),
      cmocka_unit_test(a_request_for_no_bytes_still_needs_a_block),
      cmocka_unit_test(sizes_are_those_of_the_build_that_is_named),
      cmocka_unit_test(sixteen_bit_tags_cannot_hold_a_large_trace),
      cmocka_unit_test(says_when_the_pointers_are_not_the_targets),
      cmocka_unit_test(refuses_a_bad_alignment),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
