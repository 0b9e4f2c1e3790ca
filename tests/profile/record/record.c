/* snug record, on a program whose calls are known. */
#include "cli/shell.h"
#include "subject.h"

#include <glib.h>
#include <unistd.h>

#define VARIABLE(name) #name "=" G_STRINGIFY(name) "\n"

/* `holds FILE LETTER SIZE N`: FILE is a valid trace, with N such requests. */
#define PRELUDE                                                                                    \
  VARIABLE(ROUNDS)                                                                                 \
  VARIABLE(THREADS)                                                                                \
  VARIABLE(CHILDREN)                                                                               \
  VARIABLE(MARKED)                                                                                 \
  VARIABLE(MARKED_TOO)                                                                             \
  VARIABLE(IN_CHILD)                                                                               \
  "PATH=$BUILD/tests/profile/record:$PATH\n"                                                       \
  "mkdir spools; export BUILD TMPDIR=spools\n"                                                     \
  "holds() {\n"                                                                                    \
  "  snug convert --rules 2012 $1 >/dev/null 2>&1\n"                                               \
  "  n=$(zgrep -c \"^$2 [0-9]* $3$\" $1 || true)\n"                                                \
  "  [ $n = $4 ] || { echo \"$1 has $n of '$2 $3', not $4\"; exit 9; }\n"                          \
  "}\n"

/* Every script must leave no spool behind. */
#define assert_recording(script, out, err)                                                         \
  assert_shell(PRELUDE script "\nrmdir spools", 0, out, err)

/* The test's own snug may have a sanitizer, which must be the first library in a process. */
#define BEHIND_RECORDER                                                                            \
  "sh -c 'LD_PRELOAD=$LD_PRELOAD:$BUILD/tests/profile/record/libhostile.so exec $*' - "

TEST(every_entry_point_is_recorded_and_summed_up) {
  g_autofree char *expected = g_strdup_printf("status 7\nsnug-trace 1\n# subject every-call\n"
                                              "# pointer-size 8\n"
                                              "a 0 10\nc 1 21\nm 2 128 64\nm 3 5 4096\nm 4 33 32\n"
                                              "r 5 40\na 6 0\nr 0 500000\nf 5\nf -1\nf 2\n"
                                              "m 2 1 %1$d\nm 5 %1$d %1$d\n",
                                              getpagesize());
  assert_recording("snug record --no-callers -o t.rep.gz -- subject every-call || echo status $?\n"
                   "gunzip <t.rep.gz",
                   expected,
                   "snug record: wrote t.rep.gz\n"
                   "  calls        13: 2 malloc, 1 calloc, 2 realloc, 5 aligned, 3 free\n"
                   "  left out     4 calls that failed, 0 frees of unknown blocks\n"
                   "  peak         *KiB\n"
                   "  commonest    * B (10%), * B (10%), * B (10%)\n"
                   "  never freed  *KiB in 7 blocks\n"
                   "Next:\n  snug view -o heap.html t.rep.gz\n*");
}

TEST(a_32_bit_program_and_its_64_bit_child_are_recorded) {
  if (!SNUG_HAS_32_BIT_RECORDER)
    skip();
  assert_recording(
      "cat >narrow.c <<END\n"
      "#include <stdlib.h>\n"
      "int main(void) { free(malloc(1000 * sizeof(void *))); return system(\"ls\"); }\n"
      "END\n"
      "cc -m32 -fno-builtin -o narrow narrow.c\n"
      "snug record -o t.rep -- ./narrow >/dev/null\n"
      "holds t.rep a 4000 1\n"
      "grep -h pointer-size t.rep t.ls.*.rep",
      "# pointer-size 4\n# pointer-size 8\n", "snug record: wrote t.rep\n*");
}

/* An impossible order would show as a free of an unknown block, or as an id that changes hands. */
TEST(blocks_that_pass_between_threads_are_in_a_possible_order) {
  assert_recording("snug record -o t.rep -- " BEHIND_RECORDER "subject threads 2>summary\n"
                   "holds t.rep a $MARKED $((THREADS * ROUNDS))\n"
                   "holds t.rep r $MARKED_TOO $((THREADS * ROUNDS))\n"
                   "grep -c 'left out' summary || true\n"
                   "awk -v from=$MARKED '/^#/ { next } $1 == \"r\" && size[$2] != from { print } "
                   "{ size[$2] = $3 }' t.rep",
                   "0\n", "");
}

TEST(a_cancelled_thread_does_not_stop_inside_malloc) {
  assert_recording("snug record -o t.rep -- subject cancelled\n"
                   "holds t.rep a $MARKED $((THREADS * ROUNDS))",
                   "", "*");
}

TEST(children_forked_among_busy_threads_get_traces_of_their_own) {
  assert_recording("snug record -o t.rep.gz -- subject forks\n"
                   "holds t.rep.gz a $MARKED $((THREADS * ROUNDS))\n"
                   "holds t.rep.gz a $IN_CHILD 0\n"
                   "set -- t.subject.*.rep.gz; [ $# = $CHILDREN ]\n"
                   "for child; do holds $child a $IN_CHILD $ROUNDS; holds $child a $MARKED 0; done",
                   "", "*wrote 5 more traces*");
}

TEST(after_an_exec_the_last_program_gets_the_named_file) {
  assert_recording("snug record -o t.rep -- subject execs\n"
                   "holds t.rep a $MARKED $ROUNDS; holds t.rep a $IN_CHILD 0\n"
                   "holds t.subject.*.rep a $IN_CHILD $ROUNDS",
                   "", "*wrote 1 more trace beside*");
}

TEST(a_program_that_crashes_or_is_killed_loses_no_call) {
  assert_recording("for signal in SEGV ABRT KILL; do\n"
                   "  snug record -o $signal.rep -- subject dies $(kill -l $signal) || echo $?\n"
                   "  holds $signal.rep a $MARKED $ROUNDS\n"
                   "done",
                   "139\n134\n137\n", "*subject ended by signal 9 (Killed)*");
}

TEST(a_signal_to_snug_ends_the_program_and_keeps_its_trace) {
  assert_recording("snug record -o t.rep -- subject terminates-snug || echo $?\n"
                   "holds t.rep a $MARKED $ROUNDS",
                   "143\n", "*ended by signal 15*");
}

TEST(closed_descriptors_and_signals_lose_no_call) {
  assert_recording("for mode in closes interrupted; do\n"
                   "  snug record -o $mode.rep -- subject $mode\n"
                   "  holds $mode.rep a $MARKED $ROUNDS\n"
                   "done",
                   "", "*");
}

TEST(calls_under_the_loaders_lock_are_recorded) {
  assert_recording("snug record -o t.rep -- subject loads\n"
                   "holds t.rep a $MARKED $((THREADS * ROUNDS))",
                   "", "*");
}

TEST(a_dlsym_that_allocates_and_a_calloc_built_on_malloc_add_no_call) {
  assert_recording(
      "snug record --no-callers -o plain.rep -- subject every-call 2>summary || test $? = 7\n"
      "snug record --no-callers -o t.rep -- " BEHIND_RECORDER "subject every-call || test $? = 7\n"
      "cmp plain.rep t.rep",
      "", "snug record: wrote t.rep*"); /* and the loader has no complaint */
}

TEST(a_spool_that_cannot_grow_ends_the_trace_and_not_the_program) {
  assert_recording("SMALL_DISK=1 snug record --no-callers -o t.rep -- " BEHIND_RECORDER
                   "subject churns\n"
                   "holds t.rep a $MARKED 6144",
                   "", "*t.rep stops early*No space left on device*");
  assert_recording(
      "snug record --no-callers -o t.rep -- subject limits-files; holds t.rep a $MARKED 6144", "",
      "*t.rep stops early*File too large*");
}

TEST(a_trace_that_cannot_be_written_is_an_error) {
  assert_recording("snug record -o /dev/full -- subject churns || echo $?", "2\n",
                   "*cannot write /dev/full: No space left on device\n");
}

TEST(a_request_past_a_traces_limit_is_left_out_with_a_note) {
  assert_recording("snug record -o t.rep -- subject asks-too-much; holds t.rep a $MARKED $ROUNDS",
                   "", "*t.rep leaves out 1 request*");
}

TEST(a_static_program_is_refused) {
  assert_recording("snug record -o t.rep -- static_subject churns || echo $?; ls", "2\nspools\n",
                   "*cannot record static_subject: *is statically linked*");
}

TEST(a_set_uid_program_is_refused) {
  if (geteuid() != 0)
    skip(); /* only root can give a file away */
  assert_recording("cp $(command -v subject) own; chown 1 own; chmod u+s own\n"
                   "snug record -o t.rep -- ./own churns || echo $?",
                   "2\n", "*cannot record ./own: *is set-uid*");
}

TEST(the_program_keeps_its_input_output_and_arguments) {
  assert_recording("echo in | snug record -o t.rep sh -c 'cat; echo \"$0\"' $'-o\\n\\xff' 3>&1\n"
                   "snug convert --rules modern t.rep >/dev/null; sed -n 2p t.rep",
                   "in\n-o\n*\n# sh -c 'cat; echo \"$0\"' '-o ?'\n", "*");
}

TEST(bad_usage_is_refused_before_the_program_runs) {
  assert_recording("echo precious >t.rep\n"
                   "snug record -o t.rep -- touch ran || echo $?\n"
                   "snug record -- touch ran || echo $?\n"
                   "snug record -o none/t.rep -- touch ran || echo $?\n"
                   "TMPDIR=none snug record -o u.rep -- touch ran || echo $?\n"
                   "snug record -o u.rep -- no-such-program || echo $?\n"
                   "cat t.rep; ls -A",
                   "2\n2\n2\n2\n2\nprecious\nspools\nt.rep\n",
                   "*--force*-o*cannot write none/t.rep*cannot make a folder*command not found\n");
}

TEST(a_program_that_never_allocates_is_said_to) {
  assert_recording("snug record -o t.rep -- subject", "", "*t.rep is empty: subject made no*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_entry_point_is_recorded_and_summed_up),
      cmocka_unit_test(a_32_bit_program_and_its_64_bit_child_are_recorded),
      cmocka_unit_test(blocks_that_pass_between_threads_are_in_a_possible_order),
      cmocka_unit_test(a_cancelled_thread_does_not_stop_inside_malloc),
      cmocka_unit_test(children_forked_among_busy_threads_get_traces_of_their_own),
      cmocka_unit_test(after_an_exec_the_last_program_gets_the_named_file),
      cmocka_unit_test(a_program_that_crashes_or_is_killed_loses_no_call),
      cmocka_unit_test(a_signal_to_snug_ends_the_program_and_keeps_its_trace),
      cmocka_unit_test(closed_descriptors_and_signals_lose_no_call),
      cmocka_unit_test(calls_under_the_loaders_lock_are_recorded),
      cmocka_unit_test(a_dlsym_that_allocates_and_a_calloc_built_on_malloc_add_no_call),
      cmocka_unit_test(a_spool_that_cannot_grow_ends_the_trace_and_not_the_program),
      cmocka_unit_test(a_trace_that_cannot_be_written_is_an_error),
      cmocka_unit_test(a_request_past_a_traces_limit_is_left_out_with_a_note),
      cmocka_unit_test(a_static_program_is_refused),
      cmocka_unit_test(a_set_uid_program_is_refused),
      cmocka_unit_test(the_program_keeps_its_input_output_and_arguments),
      cmocka_unit_test(bad_usage_is_refused_before_the_program_runs),
      cmocka_unit_test(a_program_that_never_allocates_is_said_to),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
