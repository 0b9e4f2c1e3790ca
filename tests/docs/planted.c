/* try_page.py, on pages with a fault planted in them. */
#include "cli/shell.h"

#define TRY(page) "cat >p.md <<'END'\n" page "END\n$SOURCE/tests/docs/try_page.py $BUILD p.md"
#define BLOCK(language, text) "```" language "\n" text "\n```\n"

TEST(a_link_needs_its_file_and_its_heading) {
  assert_shell(TRY("# The `snug` heap, again\n[a](p.md#the-snug-heap-again)\n"), 0, "", "");
  assert_shell(TRY("![a](gone.svg)\n"), 1, "p.md:1: there is no file gone.svg\n", "");
  assert_shell(TRY("# Here\n\n[a](#there)\n"), 1, "p.md:3: p.md has no heading #there\n", "");
}

TEST(every_command_of_a_block_must_succeed) {
  assert_shell(TRY(BLOCK("sh", "snug nothing | cat\ntrue")), 1, "p.md:1: exit status 2, not 0*",
               "");
}

TEST(code_must_compile_and_run) {
  assert_shell(TRY(BLOCK("c", "int f(void) { return g; }")), 1, "*undeclared*", "");
  assert_shell(TRY(BLOCK("cpp", "int main() { return 3; }")), 1, "*exit status 3, not 0*", "");
}

TEST(a_mark_holds_for_one_block) {
  assert_shell(TRY("<!-- not run: why -->\n" BLOCK("sh", "exit 4") BLOCK("sh", "exit 5")), 1,
               "p.md:5: exit status 5, not 0\n+ exit 5\n\n", "");
  assert_shell(TRY("<!-- exit status: 1 -->\n" BLOCK("sh", "true")), 1, "*status 0, not 1*", "");
  assert_shell(TRY("<!-- file: a/b -->\n" BLOCK("text", "hi") BLOCK("sh", "grep hi a/b")), 0, "",
               "");
}

TEST(a_block_cannot_escape_by_its_language) {
  assert_shell(TRY(BLOCK("bash", "true")), 1, "p.md:1: give the block a language*", "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_link_needs_its_file_and_its_heading),
      cmocka_unit_test(every_command_of_a_block_must_succeed),
      cmocka_unit_test(code_must_compile_and_run),
      cmocka_unit_test(a_mark_holds_for_one_block),
      cmocka_unit_test(a_block_cannot_escape_by_its_language),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
