/* What all subcommands share: help, the parsing of options, and usage errors. */
#include "shell.h"

TEST(has_a_version_and_help_with_examples_for_every_command) {
  assert_shell("snug --version", 0, "snug ?.*\n", "");
  assert_shell("for name in $(snug --help | sed -n 's/^  \\([a-z]*\\)  .*/\\1/p'); do"
               "  snug $name --help | grep -c '^Examples:'; done | uniq",
               0, "1\n", "");
  assert_shell("snug help size", 0, "Usage:\n  snug size *", "");
}

TEST(names_the_likely_mistake) {
  assert_shell("echo 'int mm_init;' >mm.c; snug score mm.c", 2, "", "*mm.c: C source, * --mm*");
  assert_shell("snug size .", 2, "", "*.: a folder, where one trace is expected\n");
  assert_shell("snug score --bits 32", 2, "", "*--bits and --timeout are for the solution *");
  assert_shell("snug view --timeout 5 t", 2, "", "*--bits and --timeout are for the solution *");
}

TEST(a_name_cannot_garble_the_terminal) {
  assert_shell("echo 'a 0 8' >$'a\\e[2J\\nb'; snug score a*; snug size a*", 0,
               "*\na [2J b  *\na [2J b: 1 ops*", "*");
  assert_shell("snug score $'a\\e[2J'", 2, "", "snug score: error: a [2J: No such file*");
}

TEST(bad_usage_gets_a_line_and_status_2) {
  assert_shell("snug", 2, "", "*Usage:*");
  assert_shell("snug scroe", 2, "", "snug: error: unknown command 'scroe'\nTry 'snug --help'.\n");
  assert_shell("snug gen --opps 5 random", 2, "", "snug gen: error: Unknown option --opps\nTry *");
  assert_shell("snug gen", 2, "", "snug gen: error: expected WORKLOAD\nTry *");
  assert_shell("snug gen random 5", 2, "", "snug gen: error: unexpected operand '5'\nTry *");
}

TEST(an_operand_after_two_dashes_is_no_option) {
  assert_shell("echo 'a 0 8' >./-x; snug convert --rules 2012 -- -x", 0, "*a 0 8\n", "");
}

TEST(a_short_option_takes_an_attached_value) {
  assert_shell("snug gen random -ot.rep --ops 8; snug score -f$PWD/t.rep", 0, "*\nt.rep  *", "*");
  assert_shell("echo a 0 8 >va; snug score -gfva", 0, "*\nva  *\ncorrect:1\n*", "*");
  assert_shell("echo a 0 8 >t; snug score -gf t", 0, "*\nt  *\ncorrect:1\n*", "*");
  assert_shell("snug gen random --ops 8 -o-", 0, "snug-trace 1\n*", "");
  assert_shell("mkdir d; snug grade -j2 d", 1, "*\nd  *the folder has no mm.c\n",
               "*0 of 1 passed*");
  assert_shell("snug grade -j0 d", 2, "", "*-j takes a number from 1 to 256, not '0'\n*");
  assert_shell("snug score -f", 2, "", "*Missing argument for -f\n*");
  assert_shell("snug score -zfx", 2, "", "*Unknown option -zfx\n*");
}

TEST(only_snugs_own_options_are_split) {
  assert_shell("snug gen random -o -ox; snug gen random --output -oy; ls", 0, "-ox\n-oy\n", "");
  assert_shell("echo a 0 8 >./-ox; snug convert --rules 2012 -- -ox", 0, "*a 0 8\n", "");
  assert_shell("snug record -ot.rep echo -ox", 0, "-ox\n", "*t.rep*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(has_a_version_and_help_with_examples_for_every_command),
      cmocka_unit_test(names_the_likely_mistake),
      cmocka_unit_test(a_name_cannot_garble_the_terminal),
      cmocka_unit_test(bad_usage_gets_a_line_and_status_2),
      cmocka_unit_test(an_operand_after_two_dashes_is_no_option),
      cmocka_unit_test(a_short_option_takes_an_attached_value),
      cmocka_unit_test(only_snugs_own_options_are_split),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
