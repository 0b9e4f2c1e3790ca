/* snug profile, and the drop-in's sampler, on programs whose heaps are known. */
#include "prelude.h"

#define PROFILE "snug profile --force -o p.json "

TEST(a_leak_amid_forty_times_as_many_short_lived_blocks_is_named_first) {
  assert_script(
      "line=$(grep -n 'the leak' $SOURCE/tests/profile/sites/leaker.c | cut -d: -f1)\n" PROFILE
      "-- leaker leak >out; grep -A1 -m1 \"leak_one  leaker.c:$line$\" out\n"
      "first p.json live 60e6; first p.json allocated 2400e6",
      "* leak_one *\n* from serve  leaker.c:*\nleak_one True\nuse_briefly True\n", "*");
}

#define assert_every_way(size)                                                                     \
  assert_script("for way in malloc calloc aligned realloc; do\n" PROFILE                           \
                "--rate 4K -- leaker leak " #size " $way 6000000 >/dev/null\n"                     \
                "first p.json live 6e6; done | uniq",                                              \
                "leak_one True\n", "*")

TEST(every_way_to_allocate_gives_an_unbiased_estimate) {
  assert_every_way(64);
  assert_every_way(1024);
  assert_every_way(4992);
  assert_every_way(200000);
}

TEST(a_rate_of_one_byte_counts_every_block) {
  assert_script(PROFILE "--rate 1 -- leaker leak 100 realloc 100000 >/dev/null\n"
                        "ask p.json \"j['live']['bytes'], j['allocated']['blocks']\"",
                "100000 82000\n", "*");
}

TEST(the_peak_and_the_end_have_their_own_sites) {
  assert_script(PROFILE
                "-- leaker phases >/dev/null; first p.json peak 80e6; first p.json live 60e6\n"
                "ask p.json \"max(p['bytes'] for p in j['timeline']) - j['peak']['bytes']\"",
                "fill True\nleak_one True\n0\n", "*");
}

TEST(a_killed_program_leaves_its_profile) {
  assert_script(
      PROFILE
      "-- leaker die 1000 >/dev/null || echo $?; first p.json live 60e6\n"
      "SNUG_PROFILE_DIR=. SNUG_PROFILE_RATE=32K LD_PRELOAD=$DROP_IN leaker die 1000 || :\n" PROFILE
      "--from *.0.snugprof >/dev/null; first p.json live 60e6",
      "137\nleak_one True\nleak_one True\n", "*ended by signal 9*");
}

TEST(threads_forks_and_the_loader_leave_the_profile_right) {
  assert_script("snug profile --keep kept -- sh -c 'echo $$ >pid; exec leaker threads' >/dev/null\n"
                "grep -la threads kept/*.0.* | wc -l\n" PROFILE
                "--from kept/$(<pid).1.* >out; first p.json live 60e6; grep -c fill out || :",
                "21\nleak_one True\n0\n", "*");
}

TEST(a_library_that_is_loaded_in_anothers_place_has_its_own_frames) {
  assert_script(PROFILE "-- leaker plugins $HERE/lib{small,large}_frame.so >/dev/null\n"
                        "ask p.json \"*sorted((s['stack'][0]['object'], s['stack'][1]['function'])"
                        " for s in j['live']['sites'][:2])\"",
                "('liblarge_frame.so', 'call_plugins') ('libsmall_frame.so', 'call_plugins')\n",
                "*");
}

TEST(cpp_names_are_demangled_and_containers_are_seen_through) {
  assert_script(PROFILE "--rate 4K -- containers >/dev/null; first p.json peak 10e6",
                "shop::Cart::add True\n", "*");
}

TEST(the_user_chooses_the_wrappers) {
  assert_script("snug profile --keep kept -- leaker leak 1000 >/dev/null\n" PROFILE
                "--from kept --keep-wrappers >/dev/null; first p.json live 60e6\n" PROFILE
                "--from kept --wrapper 'leak_*' >/dev/null; first p.json live 60e6",
                "xmalloc True\nserve True\n", "*");
}

TEST(a_program_starts_its_own_profile_with_the_static_library) {
  assert_script("static_leaker start; " PROFILE "--from . --keep-wrappers >/dev/null\n"
                "first p.json live 60e6",
                "xmalloc True\n", "*");
}

TEST(a_script_leaves_the_report_to_its_largest_child) {
  assert_script(PROFILE
                "-- sh -c 'leaker leak 1000 m 20000000; leaker leak 1000; exit 3' >/dev/null"
                " || echo $?; first p.json live 60e6",
                "3\nleak_one True\n", "*not shown: *leaker leak 1000 m*");
}

TEST(folded_stacks_run_from_the_outermost_function) {
  assert_script(
      "snug profile --measure live -o p.folded -- leaker leak 1000000 >/dev/null; cat p.folded",
      "_start;*;main;serve;leak_one 60000000\n", "*");
}

TEST(a_program_that_has_changed_gets_no_wrong_names) {
  assert_script("cp $HERE/leaker own; snug profile --keep kept -- ./own leak 1000000 >/dev/null\n"
                "cp $HERE/containers own; snug profile --from kept",
                "*100%  own+0x*", "*own has changed since*");
}

TEST(a_folder_that_cannot_be_written_does_not_stop_the_program) {
  assert_script("export LD_PRELOAD=$DROP_IN; SNUG_PROFILE_DIR=none leaker leak 1000\n"
                "ulimit -f 100; SNUG_PROFILE_DIR=. leaker leak 1000; ls",
                "", "snug: ignoring SNUG_PROFILE_DIR=none*ignoring SNUG_PROFILE_DIR=.*");
}

TEST(a_damaged_profile_is_refused) {
  assert_script(
      "snug profile --keep kept -- leaker leak 1000000 >/dev/null\n"
      "damage() { cp kept/* bad; printf $2 | dd of=bad bs=1 seek=$1 conv=notrunc status=none; }\n"
      "try() { snug profile --from bad || echo $?; }\n"
      "damage 0 x; try; damage 8 '\\2'; try; damage 27 '\\7'; try; damage 9276 '\\1'; try\n"
      "head -c 9400 kept/* >bad; try; : >bad; try",
      "2\n2\n2\n2\n2\n2\n", "*not a profile*does not read*damaged*damaged*damaged*not a*");
}

TEST(bad_usage_is_refused_before_the_program_runs) {
  assert_script(
      "echo precious >p.json\n"
      "for words in '-o p.json' '-o p.txt' '--rate 0' '--measure x' '--keep .' '--from .'; do\n"
      "  snug profile $words -- touch ran || echo $?\n"
      "done | uniq; ls; cat p.json",
      "2\np.json\nprecious\n", "*--force*must end in*--rate*--measure*cannot make*either*");
}

TEST(a_recording_names_the_caller_of_each_request) {
  assert_script(
      "snug record -o t.rep -- leaker leak 100 malloc 1000\n"
      "awk -F'[\\t ]' '$1 == \"#=\" { name[$2] = $5 } $1 == \"#@\" { at = name[$2] }"
      " $1 == \"a\" { n[at]++ } END { print n[\"leak_one\"], n[\"use_briefly\"] }' t.rep\n"
      "for line in '#@ 999' '#= 1'; do (cat t.rep; echo $line) | snug score - || echo $?; done\n"
      "printf 'snug-trace 1\\n#@ 9\\n#= x\\na 0 8\\n' | snug convert --rules 2012 - | tail -1",
      "10 400\n2\n2\na 0 8\n", "*defined above*with tabs*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_leak_amid_forty_times_as_many_short_lived_blocks_is_named_first),
      cmocka_unit_test(every_way_to_allocate_gives_an_unbiased_estimate),
      cmocka_unit_test(a_rate_of_one_byte_counts_every_block),
      cmocka_unit_test(the_peak_and_the_end_have_their_own_sites),
      cmocka_unit_test(a_killed_program_leaves_its_profile),
      cmocka_unit_test(threads_forks_and_the_loader_leave_the_profile_right),
      cmocka_unit_test(a_library_that_is_loaded_in_anothers_place_has_its_own_frames),
      cmocka_unit_test(cpp_names_are_demangled_and_containers_are_seen_through),
      cmocka_unit_test(the_user_chooses_the_wrappers),
      cmocka_unit_test(a_program_starts_its_own_profile_with_the_static_library),
      cmocka_unit_test(a_script_leaves_the_report_to_its_largest_child),
      cmocka_unit_test(folded_stacks_run_from_the_outermost_function),
      cmocka_unit_test(a_program_that_has_changed_gets_no_wrong_names),
      cmocka_unit_test(a_folder_that_cannot_be_written_does_not_stop_the_program),
      cmocka_unit_test(a_damaged_profile_is_refused),
      cmocka_unit_test(bad_usage_is_refused_before_the_program_runs),
      cmocka_unit_test(a_recording_names_the_caller_of_each_request),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
