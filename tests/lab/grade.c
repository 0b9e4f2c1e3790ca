/* snug grade. */
#include "cli/shell.h"
#include "plant.h"

#define CLASS                                                                                      \
  "mkdir -p class/{ada/lab,'=SUM(1)',empty,broken}; cp mm.c class/ada/lab; cp mm.c "               \
  "'class/=SUM(1)'\n"                                                                              \
  "echo 'int mm_init(' >class/broken/mm.c\n"

TEST(each_submission_is_a_row_and_none_is_a_formula) {
  assert_planted("implicit", NULL, NULL,
                 CLASS "sed 's/size_t rest =/exit(3); &/' mm.c >class/-quits.c\n"
                       "snug grade --bits 64 -f short.rep -o grades.csv class || cat grades.csv",
                 0,
                 "submission,passed,points,*\n"
                 "\"'-quits.c\",no,0.0,*\"short.rep:1: \"\"a 0 100\"\": it called exit(3)\"\n"
                 "\"'=SUM(1)\",yes,63.3,23.3,40.0,38.8,*\n"
                 "\"ada\",yes,63.3,*\"class/ada/lab/mm.c\",\"\"\n"
                 "\"broken\",no,0.0,*it does not build: *error*\n"
                 "\"empty\",no,0.0,*the folder has no mm.c\"\n",
                 "*2 of 5 passed*");
}

/* It wastes nothing on the trace's own size, and half on any other. */
TEST(a_special_case_shows_as_overfit) {
  assert_planted("implicit", "ROUND_UP(size + 2 * TAG)",
                 "ROUND_UP((size == 8000 ? size : 2 * size) + 2 * TAG)",
                 "echo 'a 0 8000' >one.rep; snug grade --json -f one.rep .", 0,
                 "*\"passed\": true*\"overfit\": 0.498*", "*");
}

TEST(gradescope_gets_a_file_for_each_submission) {
  assert_planted(
      "implicit", NULL, NULL,
      CLASS "snug grade --bits 64 --gradescope -f short.rep -o out class || cat "
            "out/{ada,empty}/results.json",
      0, "{\n  \"score\": 63.3,*\"max_score\": 60.0*{\n  \"score\": 0.0,*\"status\": \"failed\"*",
      "*");
}

TEST(archives_are_read_and_nothing_is_left_out) {
  assert_planted(
      "implicit", NULL, NULL,
      "mkdir -p class/dan lab; cp mm.c lab; tar czf class/ada.tar.gz lab; tar cf class/dan/h.tar "
      "mm.c\n"
      "python3 -m zipfile -c class/bob.zip lab; head -c 300 class/bob.zip >class/cut.zip\n"
      "echo text >class/essay.pdf; ln -s ../../mm.c lab/link; mkdir class/link; mv lab/link "
      "class/link/mm.c\n"
      "echo 'int mm_init(' >class/eve@x.edu_9_mm.c; cp mm.c class/eve@x.edu_10_mm.c\n"
      "tar cf class.tar --exclude link class; snug grade --bits 64 -f short.rep --csv class || "
      "true\n"
      "snug grade --bits 64 -f short.rep class.tar >/dev/null",
      1,
      "submission,*\n\"ada.tar.gz\",yes,63.3,*\"class/ada.tar.gz/lab/mm.c\",\"\"\n"
      "\"bob.zip\",yes,63.3,*\n\"cut.zip\",no,*the archive cannot be read*\n"
      "\"dan\",yes,63.3,*\"class/dan/h.tar/mm.c\",\"\"\n\"essay.pdf\",no,*\n"
      "\"eve@x.edu\",yes,63.3,*\"version 10, the last of 2\"\n"
      "\"link\",no,*outside the submission\"\n",
      "*4 of 7 passed*4 of 6 passed*");
}

TEST(a_name_in_an_archive_cannot_leave_its_folder) {
  assert_planted(
      "implicit", NULL, NULL,
      "mkdir tmp; tar cPf ada.tar --transform 's|^|../../../escaped/|' mm.c\n"
      "TMPDIR=$PWD/tmp snug grade --bits 64 -f short.rep --csv ada.tar; test ! -e escaped",
      0, "*yes,63.3,*", "*");
}

/* It passes one trace of two, which alone would earn 11.5 and 40 points. */
TEST(feedback_has_each_trace_and_the_diagnosis_and_credit_may_be_partial) {
  assert_planted(
      "implicit", "size_of(block) - 2 * TAG;", "size_of(block) - 4 * TAG;",
      "echo 'a 0 100' >one.rep; grade='snug grade --bits 64 -f one.rep -f short.rep'\n"
      "$grade --gradescope mm.c || $grade --autolab --partial mm.c",
      1,
      "{\n  \"score\": 0.0,*\"one.rep\",\n*\"passed\"*\"short.rep\",\n*\"failed\"*\"Diagnosis\"*in "
      "mm_realloc*"
      "one.rep: passed*short.rep: failed*Diagnosis*in mm_realloc*"
      "\n{\"scores\": {\"Utilization\": 5.8, \"Throughput\": 20.0}}\n",
      "*");
}

TEST(bad_usage_is_refused_before_any_work) {
  assert_shell("snug grade nowhere", 2, "", "*nowhere: No such file*");
  assert_shell("snug grade --csv --json .", 2, "", "*choose one*");
  assert_shell("mkdir a b; snug grade --gradescope a b", 2, "", "*name a folder*");
  assert_shell("touch g.csv; snug grade -o g.csv .", 2, "", "*--force*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_submission_is_a_row_and_none_is_a_formula),
      cmocka_unit_test(a_special_case_shows_as_overfit),
      cmocka_unit_test(gradescope_gets_a_file_for_each_submission),
      cmocka_unit_test(archives_are_read_and_nothing_is_left_out),
      cmocka_unit_test(a_name_in_an_archive_cannot_leave_its_folder),
      cmocka_unit_test(feedback_has_each_trace_and_the_diagnosis_and_credit_may_be_partial),
      cmocka_unit_test(bad_usage_is_refused_before_any_work),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
