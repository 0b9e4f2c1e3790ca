#include "shell.h"

#define IS_LOADED "grep -q libsnugmalloc /proc/self/maps"

TEST(the_program_and_its_children_get_the_drop_in) {
  assert_shell("snug run -- " IS_LOADED, 0, "", "");
  assert_shell("snug run sh -c 'env " IS_LOADED " && echo child'", 0, "child\n", "");
}

TEST(arguments_input_and_status_are_the_programs_own) {
  assert_shell("snug run printf '[%s]' --help -- '' 'a b'", 0, "[--help][--][][a b]", "");
  assert_shell("snug run -- printf '[%s]' -- -x", 0, "[--][-x]", "");
  assert_shell("echo in | snug run -- sh -c 'cat; exit 7'", 7, "in\n", "");
  assert_shell("snug run -- sh -c 'kill -INT $$' || echo $?", 0, "130\n", "");
}

TEST(a_musl_program_gets_the_drop_in_that_was_built_for_musl) {
  assert_shell(
      "musl-gcc -D_GNU_SOURCE $SOURCE/tests/profile/compare/logger.c; snug run ./a.out x; cat log",
      0, "x snug\n", "");
}

TEST(keeps_what_was_preloaded) {
  assert_shell("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=libm.so.6 "
               "snug run -- printenv LD_PRELOAD",
               0, "*libsnugmalloc.so:libm.so.6\n", "");
}

TEST(works_from_a_folder_with_a_space_and_refuses_one_with_a_colon) {
  assert_shell("mkdir 'a b'; cp \"$BUILD\"/{snug,libsnugmalloc.so} 'a b'; 'a b/snug' run -- "
               "grep -q 'a b/libsnugmalloc' /proc/self/maps",
               0, "", "");
  assert_shell("mkdir a:b; cp \"$BUILD\"/{snug,libsnugmalloc.so} a:b; a:b/snug run -- true", 2, "",
               "*the dynamic loader cannot preload *");
}

TEST(refuses_a_static_program_also_as_an_interpreter) {
  assert_shell("echo 'int main(void) { return 0; }' | cc -static -xc -; snug run -- ./a.out ||"
               "echo \"#! $PWD/a.out -x\" >script; chmod +x script; snug run -- ./script",
               2, "", "*./a.out is statically linked*/a.out is statically linked*");
}

TEST(says_why_a_program_does_not_start) {
  assert_shell("snug run -- no-such-program", 2, "", "*no-such-program: command not found\n");
  assert_shell("touch app; snug run -- ./app", 2, "", "*./app: not an executable file\n");
  assert_shell("cp /bin/true app; snug run -- app", 2, "", "*did you mean ./app?\n");
  assert_shell("echo '#!/nowhere' >app; chmod +x app; snug run -- ./app", 2, "",
               "*its #! line names /nowhere, which does not exist\n");
  assert_shell("printf '#!/bin/sh\\r\\n' >app; chmod +x app; snug run -- ./app", 2, "",
               "*ends in CRLF*");
  assert_shell("snug run -- 'ls -l'", 2, "", "*ls -l: command not found; no shell reads *");
  assert_shell("snug run -- A=1 ls", 2, "", "*A=1: command not found; no shell reads *");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_program_and_its_children_get_the_drop_in),
      cmocka_unit_test(arguments_input_and_status_are_the_programs_own),
      cmocka_unit_test(a_musl_program_gets_the_drop_in_that_was_built_for_musl),
      cmocka_unit_test(keeps_what_was_preloaded),
      cmocka_unit_test(works_from_a_folder_with_a_space_and_refuses_one_with_a_colon),
      cmocka_unit_test(refuses_a_static_program_also_as_an_interpreter),
      cmocka_unit_test(says_why_a_program_does_not_start),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
