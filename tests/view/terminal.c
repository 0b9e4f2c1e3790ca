/* snug view in the terminal, and its refusals. */
#include "cli/shell.h"

#define VIEW "snug view \"$SOURCE/examples/short.rep\" "

/* Addresses depend on the size of the control block. */
#define WITHOUT_ADDRESSES " | sed -E 's/ at 0x[0-9a-f]+//g'"

TEST(each_operation_has_its_words_and_its_line_of_blocks) {
  assert_shell(VIEW "--strategy explicit-lifo --at 11" WITHOUT_ADDRESSES, 0,
               "  11  f 3          freed 64 B, and merged nothing\n"
               "      [#0 48] (104) [#2 32] (72) [#4 24] (128) [#6 40] [#7 16]\n"
               "  12  a 8 50       allocated 50 B, splitting a free block of 72 B\n"
               "      [#0 48] (104) [#2 32] [#8 56] (16) [#4 24] (128) [#6 40] [#7 16]\n"
               "  13  f 2          freed 24 B, merged with the previous block into 136 B\n"
               "      [#0 48] (136) [#8 56] (16) [#4 24] (128) [#6 40] [#7 16]\n"
               "  14  r 4 60       resized 17 B to 60 B in place, taking from the free space *\n"
               "  16  r 0 200      moved 40 B to 200 B, at the top of the heap; the old block was "
               "freed, merged with the next block into 184 B; the heap grew by 208 B\n*"
               "  18  f 8          freed 50 B, merged with both neighbours into 256 B\n"
               "      (256) [#4 64] [#9 40] (88) [#7 16] [#0 208]\n"
               "  19  f -1         there is no block, so nothing changed\n*",
               "");
}

TEST(the_other_outcomes_have_words_too) {
  assert_shell("printf 'a 0 60\\na 1 60\\na 2 60\\nf 1\\nf 0\\na 0 124\\nr 0 20\\nw 0 1\\nf 2\\n' |"
               "snug view --strategy tree --at 5 -" WITHOUT_ADDRESSES,
               0,
               "*freed 60 B, merged with the next block into 128 B\n"
               "*allocated 124 B, using the whole of a free block of 128 B\n"
               "*resized 124 B to 20 B in place, giving its tail back\n"
               "*the program wrote to a block, and the heap is as it was\n"
               "*freed 60 B, merged with the previous block, which joined the unused top*\n"
               "      [#0 24] top(168)\n",
               "");
}

TEST(deferred_coalescing_is_not_told_as_a_merge) {
  assert_shell(VIEW "--strategy implicit-first --defer-coalescing --at 13 | sed -n 1,2p", 0,
               "*freed 24 B at 0x*, and merged nothing\n*(48) (32) (72)*", "");
}

TEST(the_rover_and_slabs_are_shown) {
  assert_shell(VIEW "--strategy implicit-next", 0, "* >[#8 56] *", "");
  assert_shell("seq -f 'a %g 16' 1000 | snug view -", 0, "*in a new slab*slab(*x16) [#* 16]*", "");
}

TEST(several_strategies_take_turns) {
  assert_shell(VIEW "--strategy implicit-first,implicit-best --at 12", 0,
               "  12  a 8 50       implicit-first: *a free block of 104 B\n*\n"
               "  12  a 8 50       implicit-best: *a free block of 72 B\n*",
               "");
}

TEST(stepping_ends_at_q_or_with_the_input) {
  assert_shell("printf '\\n\\nq\\n\\n' | " VIEW "--step | wc -l", 0, "6\n", "*Enter steps*");
  assert_shell(VIEW "--step </dev/null | wc -l", 0, "2\n", "*");
}

TEST(a_failing_strategy_gives_status_1_and_still_a_page) {
  assert_shell(VIEW "--heap-limit 500", 1, "*fault: out of memory*", "");
  assert_shell(VIEW "--heap-limit 1 -o h.html || echo $?; ls", 0, "1\nh.html\n",
               "*snug fails at operation 1: the allocator failed to make its heap*");
}

TEST(a_solution_is_stepped_up_to_its_fault) {
  assert_shell(VIEW "--mm \"$SOURCE/examples/lab/mm.c\"", 1,
               "   1  a 0 40       allocated 40 B at 0x8*\n      [#0 48] (4048)\n*fault: *",
               "*'snug check'*");
  assert_shell("echo 'int mm_init(void) {' >mm.c; " VIEW "--mm mm.c -o h.html || ls", 0, "mm.c\n",
               "*mm.c does not build*");
}

#define LAYOUT(name) VIEW "--at 13 --mm \"$SOURCE/tests/lab/layouts/" name ".c\"" WITHOUT_ADDRESSES

TEST(a_solution_is_drawn_by_its_own_tags) {
  assert_shell(LAYOUT("implicit"), 0,
               "  13  f 2          freed 24 B, merged with both neighbours into 152 B\n"
               "      [#0 48] >[#8 64] (152) [#4 32] (128) [#6 48] [#7 16] (24)\n*",
               "");
  assert_shell(LAYOUT("segregated"), 0, "  13  f 2 *\n      [#0 64] (176) [#8 80] *", "");
}

TEST(a_solution_without_tags_is_drawn_by_its_payloads) {
  assert_shell("cat >mm.c <<'END'\n#include \"memlib.h\"\n"
               "int mm_init(void) { return 0; }\nvoid mm_free(void *block) {}\n"
               "void *mm_malloc(size_t size) { return mem_sbrk(64); }\nEND\n"
               "printf 'a 0 40\\na 1 8\\n' | snug view --mm mm.c -",
               0, "*\n      [#0 40] (24) [#1 8] (56)\n", "");
}

/* Its header holds the request, which is not the distance to the next block. */
TEST(tags_that_do_not_cover_the_heap_are_not_drawn) {
  assert_shell("cat >mm.c <<'END'\n#include \"memlib.h\"\n"
               "int mm_init(void) { return 0; }\nvoid mm_free(void *block) {}\n"
               "void *mm_malloc(size_t size) {\n"
               "  size_t *header = mem_sbrk((size + 31) / 16 * 16);\n"
               "  *header = size;\n  return header + 2;\n}\nEND\n"
               "printf 'a 0 40\\na 1 8\\n' | snug view --mm mm.c -",
               0, "*\n      (16) [#0 40] (24) [#1 8] (8)\n", "");
}

TEST(bad_usage_is_refused_and_leaves_no_file) {
  assert_shell("snug gen random --ops 1002 | snug view -", 2, "", "*draw it with -o heap.html*");
  assert_shell(VIEW "--at 21", 2, "", "*--at 21 is past the end of *20 operations\n");
  assert_shell(VIEW "--at 0", 2, "", "*--at takes the number of an operation*");
  assert_shell(VIEW "--step -o h.html", 2, "", "*--step is for text*");
  assert_shell(VIEW "--strategy all,all", 2, "", "*18 allocators are too many*");
  assert_shell("echo f 3 | snug view -o h.html - || ls -A", 0, "", "*frees block 3*");
  assert_shell("echo mine >h.html; " VIEW "-o h.html || cat h.html", 0, "mine\n", "*--force*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_operation_has_its_words_and_its_line_of_blocks),
      cmocka_unit_test(the_other_outcomes_have_words_too),
      cmocka_unit_test(deferred_coalescing_is_not_told_as_a_merge),
      cmocka_unit_test(the_rover_and_slabs_are_shown),
      cmocka_unit_test(several_strategies_take_turns),
      cmocka_unit_test(stepping_ends_at_q_or_with_the_input),
      cmocka_unit_test(a_failing_strategy_gives_status_1_and_still_a_page),
      cmocka_unit_test(a_solution_is_stepped_up_to_its_fault),
      cmocka_unit_test(a_solution_is_drawn_by_its_own_tags),
      cmocka_unit_test(a_solution_without_tags_is_drawn_by_its_payloads),
      cmocka_unit_test(tags_that_do_not_cover_the_heap_are_not_drawn),
      cmocka_unit_test(bad_usage_is_refused_and_leaves_no_file),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
