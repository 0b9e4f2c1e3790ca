/* snug check, apart from the bugs that it must find. */
#include "cli/shell.h"
#include "plant.h"

/* Blocks of 100 bytes take 112. Of ten, every other is freed; then one of 1000 sets the peak. */
TEST(a_sound_solution_gets_remarks_and_its_waste) {
  assert_planted("implicit", "  if (block)\n    merge", "  merge",
                 "{ seq -f 'a %g 100' 0 9; seq -f 'f %g' 1 2 7; echo 'a 10 1000'; } >holes.rep\n"
                 "snug check mm.c holes.rep; test ! -e mm-fault.rep",
                 0,
                 "*No fault found in 1 trace and*"
                 "remark: in the case \"mm_free(NULL)\", it crashed*mm.c:*classic rules do not ask*"
                 "overhead beside 6 blocks of 100 bytes: 12 bytes each\n*"
                 "holes after 4 blocks of 100 bytes: 112 bytes each\n*",
                 "");
}

TEST(the_example_is_explained_and_no_file_is_overwritten) {
  assert_shell("echo mine >mm-fault.rep; cp \"$SOURCE/examples/lab/mm.c\" .\n"
               "snug check --bits 64 mm.c || echo status $?; cat mm-fault.rep mm-fault-2.rep",
               0,
               "*fault: it crashed*from mm.c:* in find_fit*block 1*hint: The link at*"
               "snug check --gdb mm.c mm-fault-2.rep\nstatus 1\nmine\n*\na 0 *",
               "");
  assert_planted("explicit", NULL, NULL, "snug check -o short.rep mm.c", 2, "", "*--force*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_sound_solution_gets_remarks_and_its_waste),
      cmocka_unit_test(the_example_is_explained_and_no_file_is_overwritten),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
