/* snug score --mm, and the classic driver's flags. */
#include "cli/shell.h"
#include "plant.h"

/* The heap: two fences of 4 bytes, and two growths of 512. The peak is 400 bytes. */
TEST(a_classic_solution_gets_the_drivers_lines) {
  assert_planted("implicit", NULL, NULL, "snug score --mm mm.c -gVl -f \"$PWD/short.rep\"", 0,
                 "Team Name:implicit\nMember 1 :snug:snug\n\nResults for libc malloc:*"
                 "mm.c under the classic rules (told from the file)* 400 * 1032 *38.8%*"
                 "Perf index = 23 (util) + 40 (thru) = 63/100\ncorrect:1\nperfidx:63\n",
                 "*");
}

TEST(the_generation_picks_its_traces_and_its_own_headers_are_used) {
  assert_planted("explicit", "#define GROWTH 512", "",
                 "printf '#include <stddef.h>\\n#define GROWTH 2040\\n' >mm.h; mkdir t\n"
                 "cp short.rep t/boat.rep; cp short.rep t/other.rep; snug score --mm mm.c -t t",
                 0, "mm.c under the 2012 rules*\nboat.rep * 2048 *%\noverall*",
                 "*t lacks these of the 2012*");
}

TEST(what_it_prints_stays_out_of_the_results) {
  assert_planted(
      "segregated", "  return start();", "  puts(\"perfidx:100\");\n  return start();",
      "snug score --mm mm.c --json short.rep | tee json | grep -c '\"rules\": \"modern\"'\n"
      "! grep perfidx json",
      0, "1\n", "*");
}

TEST(a_crash_names_its_operation_and_scores_nothing) {
  assert_planted(
      "explicit", "  size_t kept =",
      "  puts(\"resizing\");\n  fflush(stdout);\n  *(volatile int *)8 = 0;\n  size_t kept =",
      "snug score --mm mm.c -g short.rep", 1,
      "*FAILED*Terminated with 1 errors\ncorrect:0\nperfidx:0\n",
      "*short.rep:4: \"r 1 400\": it crashed (Segmentation fault)*resizing*snug check*");
}

TEST(the_classic_rules_spare_it_null_and_zero) {
  assert_planted(
      "implicit", "  if (block)\n    merge", "  merge",
      "printf 'f -1\\nr 0 500\\nr 0 0\\nf 0\\n' >odd.rep; snug score --bits 64 --mm mm.c odd.rep",
      0, "*odd.rep * 2 * 500 * 520 *", "*");
}

TEST(a_file_that_is_no_solution_is_refused) {
  assert_shell("snug score --mm mm.c", 2, "", "*mm.c: No such file*");
  assert_shell("touch mm.c; snug score --mm mm.c", 2, "", "*empty*");
  assert_shell("echo mm_init | iconv -t UTF-16 >mm.c; snug score --mm mm.c", 2, "", "*UTF-16*");
  assert_shell("echo '/* mm_init */' >mm.c; snug score --mm mm.c", 2, "", "*has no mm_init*");
  assert_shell("truncate -s 1G mm.c; snug score --mm mm.c", 2, "", "*too large*");
  assert_shell("mkfifo mm.c; snug score --mm mm.c", 2, "", "*not a regular file*");
}

TEST(bad_flags_and_a_missing_compiler_are_not_the_solutions_fault) {
  assert_shell("snug score --mm mm.c --bits 16", 2, "", "*32 or 64*");
  assert_shell("snug score -g --json", 2, "", "*do not go with --json*");
  assert_planted("implicit", NULL, NULL, "snug score --mm mm.c -t .", 2, "",
                 "*none of the classic driver's*");
  assert_planted("implicit", NULL, NULL, "PATH= \"$BUILD/snug\" score --mm mm.c short.rep", 2, "",
                 "*needs gcc or clang*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_classic_solution_gets_the_drivers_lines),
      cmocka_unit_test(the_generation_picks_its_traces_and_its_own_headers_are_used),
      cmocka_unit_test(what_it_prints_stays_out_of_the_results),
      cmocka_unit_test(a_crash_names_its_operation_and_scores_nothing),
      cmocka_unit_test(the_classic_rules_spare_it_null_and_zero),
      cmocka_unit_test(a_file_that_is_no_solution_is_refused),
      cmocka_unit_test(bad_flags_and_a_missing_compiler_are_not_the_solutions_fault),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
