/* The generated files, used as their users would. */
#include "cli/shell.h"

TEST(the_library_is_two_files_that_stand_alone) {
  assert_shell("mkdir snug && cp \"$BUILD\"/snug.[ch] snug && cp snug/snug.h snug/heap.h\n"
               "cc -std=c99 -pedantic -Wall -Wextra -Werror -I. snug/snug.c "
               "\"$SOURCE/examples/static_buffer.c\"\n"
               "./a.out",
               0, "newest: reading 1000*", "");
}

TEST(each_mm_c_scores_under_its_own_rules) {
  assert_shell(
      "snug gen random --ops 2000 -o t.rep 2>/dev/null\n"
      "for name in mm mm-2012 mm-modern; do snug score --mm \"$BUILD/$name.c\" t.rep; done",
      0, "*classic rules*2012 rules*modern rules*", "*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_library_is_two_files_that_stand_alone),
      cmocka_unit_test(each_mm_c_scores_under_its_own_rules),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
