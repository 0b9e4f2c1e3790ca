/* Output files, and what a failure or a signal leaves of them. */
#include "cli/shell.h"

TEST(overwrites_only_with_force) {
  assert_shell("echo mine >t; snug gen random -o t || echo $?; cat t", 0, "2\nmine\n",
               "snug gen: error: t exists; --force overwrites it\n");
  assert_shell("echo mine >t; snug gen random -o t --force; head -1 t; ls -A", 0,
               "snug-trace 1\nt\n", "");
}

TEST(no_result_replaces_its_input) {
  assert_shell("echo mm_init >mm.c; snug check mm.c -o ./mm.c --force || echo $?; cat mm.c", 0,
               "2\nmm_init\n",
               "snug check: error: ./mm.c is also an input; name another file with -o\n");
  assert_shell("echo a 0 8 >t; ln -s t page; snug view -o page --force - <t || echo $?; cat t", 0,
               "2\na 0 8\n",
               "snug view: error: page is also an input; name another file with -o\n");
  assert_shell("echo a 0 8 >t; snug convert --rules classic t -o t --force; sed -n 5p t", 0,
               "a 0 8\n", "");
}

TEST(writes_through_a_link_and_to_a_device) {
  assert_shell("touch t; ln -s t link; snug gen random -o link --force; readlink link; head -1 t",
               0, "t\nsnug-trace 1\n", "");
  assert_shell("mkfifo pipe; wc -l <pipe & snug gen random --ops 8 -o pipe; wait; test -p pipe", 0,
               "10\n", "");
}

TEST(says_why_it_cannot_write) {
  assert_shell("snug gen random -o no/t", 2, "", "*cannot write no/t: No such file or directory\n");
  assert_shell("snug gen random -o .", 2, "", "*cannot write .: Is a directory\n");
  assert_shell("snug gen random >/dev/full", 2, "", "*cannot write the output: No space left*");
  assert_shell("snug gen --help >/dev/full", 2, "", "*cannot write the output: No space left*");
}

TEST(a_failure_leaves_the_old_file_and_no_other) {
  assert_shell("echo mine >t; snug convert --rules 2012 --force -o t missing || cat t; ls -A", 0,
               "mine\nt\n", "snug convert: error: missing: No such file or directory\n");
  assert_shell("ulimit -f 8; trap '' XFSZ; for name in t t.gz; do"
               "  snug gen random -o $name || echo $?; done; ls -A",
               0, "2\n2\n",
               "*cannot write t: File too large\n*cannot write t.gz: File too large\n");
}

TEST(ctrl_c_leaves_no_file) {
  assert_shell("mkfifo in; (exec 3>in; kill -INT $(cat pid); rm pid) &"
               "sh -c 'echo $$ >pid; exec snug convert --rules 2012 -o t in' || echo $?;"
               "wait; ls -A",
               0, "130\nin\n", "\nsnug: interrupted\n");
}

TEST(a_closed_pipe_ends_it) {
  assert_shell("snug gen random | head -1", 141, "snug-trace 1\n",
               "snug: stopped: the output pipe was closed\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(overwrites_only_with_force),
      cmocka_unit_test(no_result_replaces_its_input),
      cmocka_unit_test(writes_through_a_link_and_to_a_device),
      cmocka_unit_test(says_why_it_cannot_write),
      cmocka_unit_test(a_failure_leaves_the_old_file_and_no_other),
      cmocka_unit_test(ctrl_c_leaves_no_file),
      cmocka_unit_test(a_closed_pipe_ends_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
