/* tests/report-skips, on a real cmocka program with two tests. */
#include "cli/shell.h"

#define RUN(first, second)                                                                         \
  "echo 'TEST(a) {" first "} TEST(b) {" second "} int main(void) {"                                \
  "  const struct CMUnitTest tests[] = {cmocka_unit_test(a), cmocka_unit_test(b)};"                \
  "  return cmocka_run_group_tests(tests, NULL, NULL); }' |"                                       \
  "cc -include $SOURCE/tests/unit.h -xc - $(pkg-config --cflags --libs cmocka);"                   \
  "$SOURCE/tests/report-skips ./a.out >log"

TEST(a_skip_is_no_pass_and_hides_no_failure) {
  assert_shell(RUN("", ""), 0, "", "");
  assert_shell(RUN("", "skip();"), 77, "", "");
  assert_shell(RUN("fail();", "skip();"), 1, "", "");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_skip_is_no_pass_and_hides_no_failure)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
