/* snug check, apart from the bugs that it must find. */
#include "cli/shell.h"
#include "plant.h"

/* Blocks of 100 bytes take 112. Of ten, every other is freed; then one of 1000 sets the peak. */
TEST(a_sound_solution_gets_remarks_and_its_waste) {
  assert_planted("implicit", "  if (block)\n    merge", "  merge",
                 "{ seq -f 'a %g 100' 0 9; seq -f 'f %g' 1 2 7; echo 'a 10 1000'; } >holes.rep\n"
                 "snug check mm.c holes.rep; test ! -e mm-fault.rep",
                 0,
                 "*No fault found in 1 trace and*"
                 "remark: in the case \"mm_free(NULL)\", it crashed*mm.c:*classic rules do not ask*"
                 "overhead beside 6 blocks of 100 bytes: 12 bytes each\n*"
                 "holes after 4 blocks of 100 bytes: 112 bytes each\n*",
                 "");
}

TEST(the_example_is_explained_and_no_file_is_overwritten) {
  assert_shell("echo mine >mm-fault.rep; cp \"$SOURCE/examples/lab/mm.c\" .\n"
               "snug check --bits 64 mm.c || echo status $?; cat mm-fault.rep mm-fault-2.rep",
               0,
               "*fault: it crashed*now inside*1. mm.c:* in coalesce*by its own "
               "tags*free_list -> 0x8*"
               "snug check --gdb mm.c mm-fault-2.rep\nstatus 1\nmine\n*\na 0 *",
               "");
  assert_planted("explicit", NULL, NULL, "snug check -o short.rep mm.c", 2, "", "*--force*");
}

TEST(force_does_not_overwrite_the_trace_that_is_read) {
  assert_planted("implicit", "size_of(block) - 2 * TAG;", "size_of(block) - 4 * TAG;",
                 "cp short.rep mm-fault.rep; snug check --force --bits 64 mm.c mm-fault.rep || cmp "
                 "short.rep mm-fault.rep",
                 0, "*The trace is in mm-fault-2.rep*", "");
}

TEST(a_harmless_overrun_comes_after_a_fatal_bug) {
  assert_planted("explicit", "    index_remove(next);\n", "",
                 "sed -i 's/^  index_reset();/&\\n  base[2 * TAG] = 0;/' mm.c; snug check mm.c", 1,
                 "*fault: *1. mm.c:* in merge*Also*fault: it wrote past the end of the heap*1. "
                 "mm.c:* in start*",
                 "");
}

TEST(waste_is_advice_unless_the_courses_traces_fail) {
  assert_planted("implicit", "rest >= MIN_BLOCK", "0",
                 "mkdir traces; cp short.rep traces; snug check --bits 64 mm.c\n"
                 "snug check --bits 64 --heap-limit 1000 mm.c",
                 1,
                 "*No fault found in 1 trace*advice: the heap ran out*not split off*About * points*"
                 "fault: the heap ran out*Found in traces/short.rep*",
                 "");
}

/* Thousands of live blocks, none of which fits: every search goes through the heap. */
TEST(a_working_solution_is_told_what_to_try_next) {
  assert_planted("implicit", "  char *began = rover;", "  char *began = rover = first_block;",
                 "{ seq -f 'a %g 12' 0 2999; seq -f 'r 0 %g' 100 100 3000; } >long.rep\n"
                 "echo '#define AVG_LIBC_THRUPUT 1E15' >config.h\n"
                 "snug check --bits 64 mm.c long.rep",
                 0,
                 "*and 40 to speed*Leave the footer off*strategies.md#settings*"
                 "this loop visits ??? blocks for each request:\n    at mm.c:* in index_find*"
                 "1 byte takes 16*has a footer*grows by 512*realloc copies*",
                 "");
}

/* Each call takes a millisecond of processor time, so the whole trace would take 20 s. */
TEST(a_slow_solution_runs_a_long_trace_only_in_part) {
  assert_planted("implicit", "  char *began = rover;",
                 "  for (clock_t end = clock() + 1000; size == 77784 && clock() < end;)\n"
                 "    ;\n  char *began = rover;",
                 "sed -i '1i #include <time.h>' mm.c\n"
                 "for i in $(seq 20000); do printf 'a 0 77776\\nf 0\\n'; done >long.rep\n"
                 "snug check --bits 64 mm.c long.rep",
                 0, "*No fault found*1 of the traces ran only in part*About * points*", "");
}

TEST(the_runner_is_kept_in_the_cache_and_none_is_needed) {
  assert_planted("implicit", NULL, NULL,
                 "score() { XDG_CACHE_HOME=$PWD/$1 snug score --bits 64 --mm mm.c short.rep; }\n"
                 "score cache; ls -i cache/snug >kept; score cache; ls -i cache/snug | cmp - kept\n"
                 "wc -l <kept; score mm.c",
                 0, "*= 63/100*= 63/100\n1\n*= 63/100*", "*");
}

/* The helpers are renamed as the textbook would have them. The one slip is a size read without. */
TEST(a_size_that_is_read_without_the_header_is_named) {
  assert_planted(
      "segregated", "static size_t size_of(char *block) {",
      "#define HEADER(block) ((block) - TAG)\n#define SIZE(at) (AT(at) & ~(tag)7)\n"
      "static size_t size_of(char *block) {",
      "sed -i -e 's/size_of(block)/SIZE(HEADER(block))/' "
      "-e 's/size_t rest = SIZE(HEADER(block))/size_t rest = SIZE(block)/' mm.c\n"
      "snug check mm.c",
      1, "*first:\n  1. mm.c:* gives a block where*\n         size_t rest = SIZE(block)*", "");
}

TEST(a_function_that_only_writes_tags_is_passed_over) {
  assert_planted("explicit", "  AT(block - TAG) = (tag)size | (tag)used;",
                 "  tag word = (tag)size;\n  if (used)\n    word |= 1;\n  AT(block - TAG) = word;",
                 "sed -i '/index_remove(next);/d' mm.c; snug check mm.c", 1,
                 "*first:\n  1. mm.c:* in merge *\n  2. *", "");
}

TEST(a_heap_that_grows_for_moved_blocks_points_to_realloc) {
  assert_planted("implicit", "rest >= MIN_BLOCK", "0",
                 "for i in $(seq 200); do echo \"r 0 ${i}000\"; echo \"a $i 8\"; done >grow.rep\n"
                 "snug check --bits 64 --heap-limit 1M mm.c grow.rep",
                 1, "*the heap ran out*first:\n  1. mm.c:* in mm_realloc moves the block*", "");
}

/* Its header has a word for the size, a link to the next block of all, and a word for the flag. */
TEST(a_list_of_all_blocks_is_not_taken_for_a_free_list) {
  assert_shell("cat >mm.c <<'END'\n#include \"memlib.h\"\n"
               "typedef struct node { size_t size; struct node *next; size_t is_free; } node;\n"
               "static node *all;\n"
               "int mm_init(void) { all = 0; return 0; }\n"
               "void mm_free(void *block) { ((node *)block)[-1].is_free = 1; }\n"
               "void *mm_malloc(size_t size) {\n"
               "  node **link = &all;\n"
               "  while (*link && !((*link)->is_free && (*link)->size >= size))\n"
               "    link = &(*link)->next;\n"
               "  if (!*link) {\n"
               "    size = (size + 7) / 8 * 8 + sizeof(node);\n"
               "    *link = mem_sbrk(size);\n"
               "    **link = (node){size};\n"
               "  }\n"
               "  (*link)->is_free = 0;\n"
               "  return *link + 1;\n}\nEND\n"
               "snug check --bits 64 mm.c >report || cat report; ! grep ^cause: report",
               0, "*fault: *first:\n  1. mm.c:* in mm_malloc *", "");
}

/* A size here leaves out both tags, so a footer lies where the next header might be taken to. */
TEST(sizes_that_count_only_the_payload_are_learned) {
  assert_planted("implicit", "  return AT(block - TAG) & ~(tag)7;",
                 "  return AT(block - TAG) == 1 ? 0 : (AT(block - TAG) & ~(tag)7) + 2 * TAG;",
                 "sed -i -e 's/(tag)size | (tag)used/(tag)(size - 2 * TAG) | (tag)used/' "
                 "-e 's/block -= AT(block - 2 \\* TAG)/& + 2 * TAG/' "
                 "-e 's/^    rover = block;/;/' mm.c; snug check --bits 64 mm.c",
                 1, "*cause: *`rover` points to*now*inside*", "");
}

/* gcc reports no store that follows a load, and this one leaves the word as it was. */
TEST(a_word_that_realloc_stores_unchanged_counts_as_written) {
  assert_planted("implicit", "  if (moved || size == 0)\n    mm_free(block);",
                 "  if (stored && *stored != value)\n    return NULL;\n"
                 "  if (size == 77777) {\n    stored = block;\n    value = *stored |= zero;\n  }\n"
                 "  if (moved || size == 0)\n    mm_free(block);",
                 "printf 'a 0 8\\na 1 8\\nr 0 77777\\nr 1 88888\\n' >twice.rep\n"
                 "sed -i 's/^static char .first_block;/& static tag *stored, value, zero;/\n"
                 "  s/^  first_block = .*/& stored = NULL;/' mm.c\n"
                 "snug check --bits 64 mm.c twice.rep",
                 0, "*No fault found*", "");
}

/* As Stony Brook's blocks do, each pointer here leads to the footer below the block. */
TEST(pointers_to_the_footer_below_a_block_are_understood) {
  assert_planted(
      "segregated", "    index_remove(next);\n", "",
      "sed -i -e 's/(block))\\[0\\]/(block))[2]/; s/(block))\\[1\\]/(block))[3]/' "
      "-e 's/size_of(block) >= size/size_of(block + 2 * TAG) >= size/' "
      "-e 's/(size_of(block)), block)/(size_of(block)), block - 2 * TAG)/' "
      "-e 's/^  return found;/  return found ? found + 2 * TAG : NULL;/' mm.c\n"
      "snug check mm.c",
      1, "*cause: after operation ?, mm_free(*now*inside*first:\n  1. mm.c:* in merge *\n  2. *",
      "");
}

TEST(a_flag_in_the_third_bit_is_learned) {
  assert_planted(
      "implicit", "    rover = block;", ";",
      "sed -i 's/) & 1/) \\& 4/; s/) = 1;/) = 4;/; s/| (tag)used/| (tag)used << 2/' mm.c\n"
      "snug check --bits 64 mm.c",
      1, "*`rover` points to*now*inside*by its own tags* free*<- here*", "");
}

/* A new heap is all zeros, which pass for an epilogue. A second run finds an old header there. */
TEST(old_bytes_in_the_heap_are_not_taken_for_a_stale_variable) {
  assert_planted(
      "implicit", "  AT(block + size - TAG) = 1;\n", "",
      "printf 'a 0 504\\na 1 504\\na 2 8\\nf 1\\n' >twice.rep\n"
      "snug check --bits 64 mm.c twice.rep >report || cat report; ! grep 'left over' report",
      0, "*fault: *no*epilogue*first:\n  1. mm.c:* in grow *", "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_sound_solution_gets_remarks_and_its_waste),
      cmocka_unit_test(the_example_is_explained_and_no_file_is_overwritten),
      cmocka_unit_test(force_does_not_overwrite_the_trace_that_is_read),
      cmocka_unit_test(a_harmless_overrun_comes_after_a_fatal_bug),
      cmocka_unit_test(waste_is_advice_unless_the_courses_traces_fail),
      cmocka_unit_test(a_working_solution_is_told_what_to_try_next),
      cmocka_unit_test(a_slow_solution_runs_a_long_trace_only_in_part),
      cmocka_unit_test(the_runner_is_kept_in_the_cache_and_none_is_needed),
      cmocka_unit_test(a_size_that_is_read_without_the_header_is_named),
      cmocka_unit_test(a_function_that_only_writes_tags_is_passed_over),
      cmocka_unit_test(a_heap_that_grows_for_moved_blocks_points_to_realloc),
      cmocka_unit_test(a_list_of_all_blocks_is_not_taken_for_a_free_list),
      cmocka_unit_test(sizes_that_count_only_the_payload_are_learned),
      cmocka_unit_test(a_flag_in_the_third_bit_is_learned),
      cmocka_unit_test(old_bytes_in_the_heap_are_not_taken_for_a_stale_variable),
      cmocka_unit_test(pointers_to_the_footer_below_a_block_are_understood),
      cmocka_unit_test(a_word_that_realloc_stores_unchanged_counts_as_written),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
