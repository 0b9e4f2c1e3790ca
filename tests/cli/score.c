#include "shell.h"

/* Evaluates a Python expression on the first result, `r`, of the JSON that is piped in. */
#define QUERY(expression)                                                                          \
  " | python3 -c 'import json, sys; r = json.load(sys.stdin)[\"results\"][0]; print(" expression   \
  ")'"

TEST(scores_the_bundled_traces) {
  assert_shell("snug score", 0,
               "snug under the classic rules (the default): 8-byte alignment\n\ntrace *\n"
               "alternating.rep.gz *\nrealloc.rep.gz *\noverall *\n\n"
               "Perf index = ?? (util) + * (thru) = */100\n",
               "*");
}

TEST(an_installed_copy_finds_its_traces_after_a_move) {
  assert_shell(
      "cmake --install \"$BUILD\" --prefix old >/dev/null; mv old 'new place';"
      "ln -s 'new place/bin/snug' link; ./link score --json" QUERY("r[\"traces\"][0][\"trace\"]"),
      0, "/*/new place/share/snug/traces/*.rep.gz\n", "*");
  assert_shell("cp \"$BUILD/snug\" .; ./snug score", 2, "", "*the installation is incomplete: *");
}

TEST(the_header_chooses_the_rules_unless_the_option_does) {
  assert_shell("snug gen random --ops 9 --rules modern | snug score --reference 8000 -", 0,
               "snug under the modern rules (from the traces' header): 16-byte alignment, "
               "reference 8000 Kops/s\n*",
               "*");
  assert_shell("snug gen random --ops 9 --rules modern | snug score --rules 2012 -", 0,
               "snug under the 2012 rules (from --rules): 8-byte alignment\n*", "*");
  assert_shell("for r in 2012 modern; do snug gen random --rules $r -o $r.rep; done; snug score .",
               2, "", "*./2012.rep has a 2012 header and ./modern.rep a modern one; choose with *");
}

TEST(json_has_the_figures_of_each_trace) {
  assert_shell("printf 'a 0 1000\\nr 0 3000\\nf 0\\n' | snug score --json -" QUERY(
                   "[(t[\"ops\"], t[\"peak_bytes\"], round(t[\"utilization\"] * t[\"heap_bytes\"]))"
                   " for t in r[\"traces\"]], r[\"passed\"], "
                   "round(r[\"points\"][\"utilization\"] / r[\"utilization\"])"),
               0, "[(3, 3000, 3000)] True 60\n", "*");
}

TEST(json_takes_any_file_name) {
  assert_shell(
      "echo a 0 8 >$'\"\\xff.rep'; snug score --json ." QUERY("ascii(r[\"traces\"][0][\"trace\"])"),
      0, "'./\"\\ufffd.rep'\n", "*");
}

TEST(a_trace_past_the_lab_limit_is_scored) {
  assert_shell("printf '99 1 1 1\\na 0 30000000\\n' | snug score -", 0, "*Perf index*", "*");
}

TEST(a_strategy_that_passes_the_lab_limit_gets_a_note) {
  assert_shell("printf '99 1 1 1\\na 0 17000000\\n' | snug score --strategy buddy -", 0,
               "*Perf index*", "*buddy took a heap of * the classic driver would fail it at *");
}

/* Prints each different heap size that eight runs give. */
#define HEAP_SIZES(strategy, ops)                                                                  \
  "printf '" ops "' >t; for run in $(seq 8); do snug score --strategy " strategy " t; done |"      \
  "awk '$1 == \"t\" { print $4 }' | sort -u"

/* A block of 4 MiB and its tag take 8 MiB, at a multiple of that. */
TEST(large_and_strictly_aligned_blocks_give_the_same_heap_in_every_run) {
  assert_shell(HEAP_SIZES("buddy", "a 0 4194304\\na 1 4194304\\n"), 0, "25165824\n", "*");
  assert_shell(HEAP_SIZES("snug", "snug-trace 1\\nm 0 100 16777216\\n"), 0, "16777???\n", "*");
}

TEST(all_is_a_ladder_from_the_simplest_strategy_to_snug) {
  assert_shell("snug gen phases --ops 500 | snug score --strategy all --textbook - |"
               "awk 'NR == 2 { print } NR > 4 { printf \"%s \", $1 }'",
               0,
               "settings: footers-always, grow-by-chunk, realloc-by-copy\n"
               "implicit-first implicit-next implicit-best explicit-lifo explicit-address "
               "segregated tree buddy snug ",
               "*");
}

/* Prints whether `flag` makes the heap larger on a trace. */
#define COSTS_SPACE(flag, ops)                                                                     \
  "printf '" ops "' >t; heap() { snug score --strategy tree \"$@\" t |"                            \
  "awk '$1 == \"t\" { print $4 }'; }; echo $(($(heap " flag ") > $(heap)))"

TEST(each_setting_reaches_the_heap) {
  assert_shell(COSTS_SPACE("--footers-always", "a 0 100\\na 1 100\\n"), 0, "1\n", "*");
  assert_shell(COSTS_SPACE("--grow-by-chunk", "a 0 100\\n"), 0, "1\n", "*");
  assert_shell(COSTS_SPACE("--realloc-by-copy", "a 0 100\\nr 0 200\\n"), 0, "1\n", "*");
  assert_shell("echo a 0 8 | snug score --strategy tree --defer-coalescing --json -" QUERY(
                   "r[\"settings\"]"),
               0, "defer-coalescing\n", "*");
}

TEST(running_out_of_heap_is_the_allocators_fault) {
  assert_shell("printf 'a 0 600\\na 1 600\\n' >t; snug score --heap-limit 1K t", 1,
               "*FAILED\n\nFailed 1 of 1 traces: 0/100\n",
               "snug score: snug failed: t:2: \"a 1 600\": out of memory: *");
}

TEST(skips_a_trace_for_an_emulated_heap) {
  assert_shell("echo a 0 8 >a.rep; echo a 0 100000000000000000 >b.rep; snug score .", 0,
               "*\na.rep *", "snug score: skipping ./b.rep:1: *needs an emulated heap*");
  assert_shell("echo a 0 100000000000000000 | snug score -", 2, "", "*no trace is left to run\n");
}

TEST(a_folders_traces_are_found_by_their_contents) {
  assert_shell(
      "printf '# a script\\na 0 8\\n' >a.script; snug gen random --ops 8 --rules classic -o b;"
      "snug gen random --ops 8 -o c.trace.gz; cp b d.rep; cp b d.rep~; cp b d.rep.bak;"
      "echo 'a folder of traces' >README; seq 3 >counts; cp /bin/true mdriver; mkfifo pipe; mkdir "
      "old;"
      "snug score --json ." QUERY("*[t[\"trace\"] for t in r[\"traces\"]]"),
      0, "./a.script ./b ./c.trace.gz ./d.rep\n", "*");
  assert_shell("printf 'a 0 8\\nf 3\\n' >a.script; snug score .", 2, "",
               "*./a.script:2: frees block 3, which is not live\n");
}

TEST(names_every_bad_file_and_scores_none) {
  assert_shell("echo a 0 8 >a.rep; echo f 3 >b.rep; touch c.rep; snug score . /dev/zero", 2, "",
               "snug score: error: ./b.rep:1: frees block 3, which is not live\n"
               "snug score: error: ./c.rep:1: the trace has no operations\n"
               "snug score: error: /dev/zero:1: the byte 0x00 is not text*");
  assert_shell("touch ._a.rep README; snug score .", 2, "", "*. holds no trace\n");
}

TEST(refuses_bad_values) {
  assert_shell("snug score --strategy best", 2, "", "*unknown strategy 'best'; choose from *");
  assert_shell("snug score --strategy=", 2, "", "*unknown strategy ''*");
  assert_shell("snug score --textbook", 2, "", "*the snug strategy takes no settings*");
  assert_shell("snug score --reference 0", 2, "", "*--reference takes a positive number*");
  assert_shell("snug score --heap-limit 1.5M", 2, "", "*--heap-limit takes a size such as *");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(scores_the_bundled_traces),
      cmocka_unit_test(an_installed_copy_finds_its_traces_after_a_move),
      cmocka_unit_test(the_header_chooses_the_rules_unless_the_option_does),
      cmocka_unit_test(json_has_the_figures_of_each_trace),
      cmocka_unit_test(json_takes_any_file_name),
      cmocka_unit_test(a_trace_past_the_lab_limit_is_scored),
      cmocka_unit_test(a_strategy_that_passes_the_lab_limit_gets_a_note),
      cmocka_unit_test(large_and_strictly_aligned_blocks_give_the_same_heap_in_every_run),
      cmocka_unit_test(all_is_a_ladder_from_the_simplest_strategy_to_snug),
      cmocka_unit_test(each_setting_reaches_the_heap),
      cmocka_unit_test(running_out_of_heap_is_the_allocators_fault),
      cmocka_unit_test(skips_a_trace_for_an_emulated_heap),
      cmocka_unit_test(a_folders_traces_are_found_by_their_contents),
      cmocka_unit_test(names_every_bad_file_and_scores_none),
      cmocka_unit_test(refuses_bad_values),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
