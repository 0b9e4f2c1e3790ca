/* snug gen and snug convert. */
#include "shell.h"

TEST(the_bundled_traces_are_what_their_second_line_makes) {
  assert_shell("for name in random alternating coalescing realloc phases; do"
               "  zcat \"$SOURCE/traces/$name.rep.gz\" >t; $(sed -n '2s/# //p' t) | cmp - t; done",
               0, "", "");
}

TEST(a_name_that_ends_in_gz_is_compressed) {
  assert_shell("snug gen phases -o t.gz; snug gen phases | cmp - <(zcat t.gz)", 0, "", "");
}

TEST(gen_with_rules_is_gen_and_then_convert) {
  assert_shell("snug gen realloc --rules modern >t;"
               "snug gen realloc | snug convert --rules modern - | cmp - t",
               0, "", "");
}

TEST(gen_refuses_bad_values) {
  assert_shell("snug gen heavy", 2, "", "*unknown workload 'heavy'; choose from random, *");
  assert_shell("snug gen random --ops 100000001", 2, "", "*--ops takes a number from 2 to *");
  assert_shell("snug gen random --seed -1", 2, "", "*--seed takes a number from 0 to *");
  assert_shell("snug gen random --rules 2013", 2, "", "*--rules takes classic, 2012 or modern, *");
}

TEST(convert_says_what_the_driver_will_miss) {
  assert_shell("printf 'c 0 8\\nf 0\\n' | snug convert --rules 2012 -", 0, "*a 0 8\nf 0\n",
               "snug convert: changed or dropped 1 of 2 operations *");
  assert_shell("echo a 0 30000000 | snug convert --rules classic -", 0, "*",
               "*is over the classic driver's heap of 20971520*");
}

TEST(convert_needs_rules_and_a_block) {
  assert_shell("snug convert t", 2, "", "*say which driver to write for*");
  assert_shell("echo f -1 | snug convert --rules 2012 -", 2, "", "*allocates nothing*");
}

TEST(damaged_gzip_data_is_an_error) {
  assert_shell("snug gen random -o t.gz; head -c 9000 t.gz | snug convert --rules 2012 -", 2, "",
               "snug convert: error: -:*: the gzip data is cut short\n");
  assert_shell("snug gen random -o t.gz; truncate -s -8 t.gz; echo checksum >>t.gz;"
               "snug convert --rules 2012 t.gz",
               2, "", "snug convert: error: t.gz:*: the gzip data is damaged\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_bundled_traces_are_what_their_second_line_makes),
      cmocka_unit_test(a_name_that_ends_in_gz_is_compressed),
      cmocka_unit_test(gen_with_rules_is_gen_and_then_convert),
      cmocka_unit_test(gen_refuses_bad_values),
      cmocka_unit_test(convert_says_what_the_driver_will_miss),
      cmocka_unit_test(convert_needs_rules_and_a_block),
      cmocka_unit_test(damaged_gzip_data_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
