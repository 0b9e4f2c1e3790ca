/* What takes seconds, or tools that a quick test cannot count on: the limits on a solution, 32-bit
 * builds, gdb, and whole checks of sound solutions. */
#include "cli/shell.h"
#include "plant.h"

#define IN_FREE "  if (block)\n    merge"
#define CHECK_GENERATED(name) "snug check \"$BUILD/" name "\" | tee out; ! grep ^remark out"
#define NARROW_ROVER "char *began = rover = (char *)(uintptr_t)(unsigned)(uintptr_t)rover;"

TEST(the_sound_layouts_pass) {
  const char *layouts[] = {"implicit", "explicit", "segregated"};
  for (size_t i = 0; i < 3; i++)
    assert_planted(layouts[i], NULL, NULL, "snug check mm.c | tee out; ! grep remark out", 0,
                   "*No fault found*", "");
}

TEST(the_generated_solutions_pass) {
  assert_shell(CHECK_GENERATED("mm.c"), 0, "*No fault found*", "");
  assert_shell(CHECK_GENERATED("mm-2012.c"), 0, "*No fault found*", "");
  assert_shell(CHECK_GENERATED("mm-modern.c"), 0, "*No fault found*", "");
}

/* Copying a whole block reads the next one's tags. */
TEST(the_textbooks_realloc_is_no_overread) {
  assert_planted("explicit", "size_of(block) - 2 * TAG;", "size_of(block);",
                 "snug check mm.c short.rep", 0, "*No fault found*", "");
}

TEST(a_checker_that_only_prints_is_a_remark) {
  assert_planted("explicit", "(void)verbose;", "if (mem_heapsize() > 600)\n    puts(\"too big\");",
                 "snug check mm.c short.rep", 0,
                 "*No fault found*remark: mm_checkheap objects*too big*", "");
}

TEST(loops_floods_sleeps_and_greed_are_stopped) {
  /* Only the sleepers get a short timeout: on a busy machine it could overtake the other limits. */
  const char *run = "snug score --mm mm.c short.rep";
  const char *brief = "snug score --timeout 3 --mm mm.c short.rep";
  assert_planted("explicit", IN_FREE, "for (;;);\n" IN_FREE, run, 1, "*",
                 "*:3: \"f 0\": it is in an endless loop*");
  assert_planted("explicit", IN_FREE, "for (;;) printf(\"%9999d\\n\", 1);\n" IN_FREE, run, 1, "*",
                 "*flooded its output*");
  assert_planted("explicit", IN_FREE, "for (;;) sleep(9);\n" IN_FREE, brief, 1, "*",
                 "*stopped after 3 s*");
  assert_planted("explicit", IN_FREE, "for (alarm(0);;) sleep(9);\n" IN_FREE, brief, 1, "*",
                 "*stopped after 3 s*");
  assert_planted("explicit", IN_FREE, "if (sbrk(1L << 33) == (void *)-1) _exit(7);\n" IN_FREE, run,
                 1, "*", "*called exit(7)*");
}

TEST(an_interrupt_leaves_no_file_and_no_process) {
  assert_planted(
      "explicit", IN_FREE,
      "fprintf(fopen(\"started\", \"w\"), \"%d\", getpid());\nfflush(NULL);\nfor (;;) "
      "pause();\n" IN_FREE,
      "mkdir tmp; set -m; TMPDIR=$PWD/tmp snug score --mm mm.c short.rep &\n"
      "until test -s tmp/*/*/started; do sleep 0.1; done; runner=$(cat tmp/*/*/started)\n"
      "kill -INT $!; wait $! || echo $?; ls tmp; test ! -e /proc/$runner",
      0, "130\n", "*interrupted*");
}

TEST(gdb_stops_before_the_write) {
  assert_planted("explicit", "  mark(block, size, 0);",
                 "  mark(block, size, 0);\n  if (size_of(block + size))\n    block[size] = 0;",
                 "echo 'print block[size] != 0' | snug check --gdb mm.c short.rep", 1,
                 "*in merge (*block[size] = 0;*$1 = 1*", "*");
}

static void require_32_bit_mode(void) {
#ifndef __x86_64__
  skip();
#endif
}

TEST(a_solution_with_4_byte_pointers_gets_its_score) {
  require_32_bit_mode();
  assert_planted("implicit", "char *began = rover;", NARROW_ROVER,
                 "snug score --mm mm.c short.rep; snug check mm.c short.rep\n"
                 "echo 'CFLAGS = -O2 -m32' >Makefile; snug check mm.c short.rep",
                 0,
                 "*Perf index = 23 (util) + *as a 32-bit program*No fault*advice: a pointer was "
                 "cut*as a 32-bit "
                 "program*No fault*",
                 "*works only with 4-byte pointers*");
}

TEST(without_a_32_bit_libc_the_package_is_named) {
  require_32_bit_mode();
  assert_planted(
      "implicit", "char *began = rover;", NARROW_ROVER,
      "printf '#!/bin/sh\\n[ $1 != -m32 ] && exec %s \"$@\"' $(which gcc) >gcc; chmod +x gcc\n"
      "PATH=$PWD:$PATH snug score --mm mm.c short.rep",
      1, "*", "*may need 4-byte pointers*gcc-multilib*");
}

int main(int argc, char **argv) {
  if (argc > 1)
    cmocka_set_test_filter(argv[1]);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_sound_layouts_pass),
      cmocka_unit_test(the_generated_solutions_pass),
      cmocka_unit_test(the_textbooks_realloc_is_no_overread),
      cmocka_unit_test(a_checker_that_only_prints_is_a_remark),
      cmocka_unit_test(loops_floods_sleeps_and_greed_are_stopped),
      cmocka_unit_test(an_interrupt_leaves_no_file_and_no_process),
      cmocka_unit_test(gdb_stops_before_the_write),
      cmocka_unit_test(a_solution_with_4_byte_pointers_gets_its_score),
      cmocka_unit_test(without_a_32_bit_libc_the_package_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
