/* snug inspect, on processes whose heaps are known. */
#include "prelude.h"

#include <unistd.h>

/* `start COMMAND...` runs it until its first line, which it leaves in $line. A line to descriptor 3
 * lets it go on, and it ends with the script. */
#define START                                                                                      \
  "start() {\n"                                                                                    \
  "  rm -f in out; mkfifo in out; env \"$@\" <in >out & pid=$!\n"                                  \
  "  exec 3>in 4<out; read -r line <&4\n"                                                          \
  "}\n"                                                                                            \
  "ON=LD_PRELOAD=$DROP_IN\n"

TEST(the_figures_are_those_that_the_process_has_of_itself) {
  assert_script(START
                "for way in \"$ON leaker\" static_leaker \"SNUG_PROFILE=1 SNUG_PROFILE_RATE=2K $ON "
                "leaker\"; do\n"
                "  start $way hold every-kind; snug inspect --json $pid >i.json\n"
                "  ask i.json \"*(j[key] for key in 'live cached idle mapped direct'.split()),"
                " j['classes'][2]['live']\" | diff - <(echo $line)\n"
                "  ask i.json \"sum(row['live'] for row in j['sizes']) == j['live'],"
                " j['sizes'][-1]['size'], j['sizes'][-1]['live_blocks'] % 14\"\n"
                "done | uniq",
                "True 4194304 0\n", "");
}

TEST(the_verdict_tells_live_data_from_fragmentation_and_other_memory) {
  assert_script(START "for what in live sparse mapped; do\n"
                      "  start $ON leaker hold $what; snug inspect $pid | sed -n 1p\n"
                      "done",
                "Live data: *\nFragmentation: *\nNot the heap: *\n", "");
}

TEST(the_limit_and_its_refusals_are_shown) {
  assert_script(START "start SNUG_LIMIT=8M $ON leaker hold refused\n"
                      "snug inspect --prometheus $pid | grep -E '^snug_(limit|refusals)'",
                "snug_limit_bytes{pid=\"*\"} 8388608\nsnug_refusals_total{pid=\"*\"} 3\n", "");
}

TEST(a_profiled_process_shows_its_sites_and_what_grew) {
  assert_script(START "start SNUG_PROFILE=1 SNUG_PROFILE_RATE=32K $ON leaker hold live\n"
                      "snug inspect --json $pid >i.json; first i.json live 40e6\n"
                      "mkfifo views; snug inspect --watch --interval 0.05 $pid >views &\n"
                      "exec 5<views; grep -q -m1 'Held now' <&5; echo >&3; read -r line <&4\n"
                      "grep -A1 -m1 -E '^Grew: about [56][0-9]' <&5",
                "fill True\nGrew: *leak_one*\n", "*");
}

TEST(watching_ends_with_the_process) {
  assert_script(START "start $ON leaker hold live\n"
                      "snug inspect --watch --interval 0.05 $pid | { read -r; kill $pid; cat; }",
                "*Process*", "*has ended\n");
}

TEST(a_process_that_cannot_be_inspected_is_explained) {
  assert_script(START "start leaker hold live\n"
                      "for id in $pid 2147483647 redis; do snug inspect $id || echo $?; done",
                "2\n2\n2\n", "*does not run on snug's malloc*no process 2147483647*process's id*");
}

TEST(a_missing_permission_is_named) {
  if (geteuid() != 0)
    skip(); /* only root can be two users */
  assert_script(START "start $ON leaker hold live; cp $BUILD/snug .; chmod 755 .\n"
                      "setpriv --reuid 65534 --inh-caps -all ./snug inspect $pid || echo $?",
                "2\n", "*belongs to another user*CAP_SYS_PTRACE*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_figures_are_those_that_the_process_has_of_itself),
      cmocka_unit_test(the_verdict_tells_live_data_from_fragmentation_and_other_memory),
      cmocka_unit_test(the_limit_and_its_refusals_are_shown),
      cmocka_unit_test(a_profiled_process_shows_its_sites_and_what_grew),
      cmocka_unit_test(watching_ends_with_the_process),
      cmocka_unit_test(a_process_that_cannot_be_inspected_is_explained),
      cmocka_unit_test(a_missing_permission_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
