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
      cmocka_unit_test(bad_usage_is_refused_before_any_work),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
