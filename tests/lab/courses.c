/* Other courses' handouts and interfaces. */
#include "cli/shell.h"
#include "plant.h"

#include "lab/solution/driver.h"

#include <glib.h>
#include <stdio.h>

#define CONFIG                                                                                     \
  "printf '#define UTIL_WEIGHT .80\\n#define AVG_LIBC_THRUPUT 1E3\\n#define MAX_HEAP "             \
  "(3*(1<<10))\\n"                                                                                 \
  "#define DEFAULT_TRACEFILES \\\\\\n \"own.rep\"\\n' >config.h\n"                                 \
  "mkdir traces; cp short.rep traces/own.rep; cp short.rep traces/other.rep\n"

/* Scores the solution, in a file of the given name, after sed has changed it. */
#define SCORE(edit, file)                                                                          \
  "sed '" edit "' mm.c >" file "; snug score --bits 64 --mm " file " short.rep"

TEST(config_h_sets_the_weights_and_the_traces) {
  assert_planted("implicit", NULL, NULL, CONFIG "snug score --bits 64 --mm mm.c", 0,
                 "*with config.h*\nown.rep *%\noverall*= 31 (util) + 20 (thru) = 51/100\n", "*");
  assert_planted("implicit", NULL, NULL,
                 "echo '#define ALIGNMENT 32' >config.h; snug score --bits 64 --mm mm.c short.rep",
                 1, "*", "*not aligned to 32*");
}

TEST(a_class_is_graded_by_the_teachers_config_h_and_not_a_students) {
  assert_planted(
      "implicit", NULL, NULL,
      "mkdir -p class/ada; mv mm.c class/ada; echo '#define UTIL_WEIGHT 0' >class/ada/config.h\n"
      "snug grade --unconfined --bits 64 --csv -f short.rep class\n" CONFIG
      "snug grade --unconfined --bits 64 --csv -t traces class",
      0, "*\"ada\",yes,63.3,*\"ada\",yes,51.0,*", "*");
}

TEST(the_makefiles_include_path_and_sources_are_used) {
  assert_planted(
      "implicit", "#define GROWTH 512", "#include \"step.h\"\n#define GROWTH step()",
      "mkdir inc lib; echo 'extern int verbose; int step(void);' >inc/step.h\n"
      "printf '#include \"step.h\"\\nint step(void) { return 2040 + verbose; }' >lib/step.c\n"
      "printf 'INC := inc\\nCFLAGS = -I $(INC)\\nOBJS = mm.o lib/step.o' >Makefile\n"
      "cp mm.c mm-old.c; snug score --mm mm.c short.rep",
      0, "*short.rep * 2048 *", "*");
  assert_planted(
      "implicit", "#define GROWTH 512", "extern size_t step;\n#define GROWTH step",
      "mkdir -p src/data; mv mm.c src; echo 'unsigned long step = 2040;' >src/data/step.c\n"
      "snug score --bits 64 --mm src/mm.c short.rep",
      0, "*short.rep * 2048 *", "*");
}

TEST(the_makefiles_word_size_decides_the_points) {
  assert_planted("implicit", "  char *began = rover;",
                 "  char *began = rover = (char *)(uintptr_t)(unsigned)(uintptr_t)rover;",
                 "echo 'CFLAGS = -O2' >Makefile; snug score --mm mm.c short.rep", 1, "*0/100*",
                 "*");
}

/* The heap's size shows how the solution was compiled. A student's flags do not count in a class.
 */
TEST(the_makefiles_flags_are_used) {
  assert_planted("implicit", "#define GROWTH 512",
                 "#if defined STEP && !defined __OPTIMIZE__\n#define GROWTH STEP\n"
                 "#else\n#define GROWTH 512\n#endif",
                 "printf 'CFLAGS = -Wall \\\\\\n -DSTEP=2040 # -O2\\n' >Makefile\n"
                 "snug score --mm mm.c short.rep\n"
                 "mkdir -p class/ada; mv mm.c Makefile class/ada\n"
                 "snug grade --unconfined --csv -f short.rep class",
                 0, "*short.rep * 2048 *\"ada\",yes,63.3,*", "*");
}

TEST(a_modern_course_may_build_with_gcc_and_allow_any_heap) {
  assert_planted("segregated", "#define GROWTH 512",
                 "#ifdef __clang__\n#error\n#endif\n#define GROWTH 512",
                 "printf 'CC = gcc\\nCFLAGS = -O2\\n' >Makefile\n"
                 "printf '#define ALIGNMENT 16\\n#define MAX_HEAP_SIZE (1ull << 40)\\n' >config.h\n"
                 "printf '1\\n1\\n1\\n120000000\\na 0 120000000\\n' >large.rep\n"
                 "snug score --mm mm.c large.rep",
                 0, "*large.rep * 100.0% *", "*");
}

TEST(a_driver_with_a_formula_of_its_own_is_pointed_out) {
  assert_planted("implicit", NULL, NULL,
                 "echo '#define UTIL_WEIGHT .6' >config.h\n"
                 "echo 'double points = speed * use; // was UTIL_WEIGHT' >mdriver.c\n"
                 "snug score --bits 64 --mm mm.c short.rep",
                 0, "*= 63/100*", "*mdriver.c has a formula of its own*");
}

TEST(the_reference_speed_is_looked_up_for_this_processor) {
  assert_planted("segregated", NULL, NULL,
                 "echo '#define ALIGNMENT 16' >config.h\n"
                 "name=$(sed -n '/^model name/{s/.*://p;q}' /proc/cpuinfo | tr -d ' ')\n"
                 "printf 'Other:regular:5\\n%s:regular:1234\\n' \"$name\" >throughputs.txt\n"
                 "snug score --mm mm.c short.rep; snug score --reference 77 --mm mm.c short.rep",
                 0, "*reference 1234 Kops/s*reference 77 Kops/s*", "*");
}

TEST(the_drivers_files_tell_its_mean_and_whether_growth_is_a_system_call) {
  g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
  g_autofree char *driver = g_build_filename(folder, "mdriver.c", NULL);
  g_autofree char *memlib = g_build_filename(folder, "memlib.c", NULL);
  g_file_set_contents(driver, "/* not harmonic */ double geom_speed = UTIL_WEIGHT;", -1, NULL);
  g_file_set_contents(memlib, "void *mem_sbrk(int n) { /* no sbrk(n) */ }", -1, NULL);
  lab_rules rules = *rules_named("modern");
  driver_read(&rules, folder);
  assert_int_equal(remove(driver) | remove(memlib) | remove(folder), 0);
  assert_int_equal(rules.mean, MEAN_GEOMETRIC);
  assert_false(rules.charges_growth);
}

/* It finds its prologue by way of the word below the heap, as the classic driver lets it. */
TEST(a_look_below_the_heap_finds_what_the_classic_driver_has_there) {
  assert_planted("implicit", "  AT(base) = 1;",
                 "  AT(base) = base[(((size_t *)base)[-1] & ~7ul) - 2 * sizeof(size_t)] & 1;",
                 "snug score --bits 64 --mm mm.c short.rep", 0, "*= 63/100*", "*");
}

/* It crashes unless the payload that it looks into holds zeros, as the driver's block 0 does. */
TEST(a_solution_that_passes_by_luck_gets_the_drivers_points_and_a_fault) {
  assert_planted(
      "implicit",
      "  size_t kept =", "  if (*(char *)block)\n    *(volatile int *)0 = 0;\n  size_t kept =",
      "printf '20000\\n1\\n2\\n1\\na 0 100\\nr 0 400\\n' >course.rep\n"
      "snug score --bits 64 --mm mm.c course.rep; snug check --bits 64 mm.c course.rep",
      1, "*Perf index*As it is scored, it passes every trace*fault: it crashed*About * points*",
      "*passes a trace only with the bytes*");
}

TEST(renamed_interfaces_are_recognized) {
  assert_planted("implicit", NULL, NULL,
                 SCORE("s/mm_\\(init\\|malloc\\|free\\|realloc\\)/my_\\1/g", "mit.c") "\n" SCORE(
                     "s/memcpy/mm_memcpy/",
                     "penn.c") "\n" SCORE("s/mm_init(void)/mm_init(range_t **ranges)/", "ranges.c"),
                 0, "*mit.c*= 63/100*penn.c*= 63/100*ranges.c*= 63/100*", "*");
}

TEST(a_missing_realloc_fails_only_a_course_that_asks_for_one) {
  assert_planted(
      "implicit", NULL, NULL,
      "sed -i '/^void \\*mm_realloc/,/^}/d' mm.c; snug score --bits 64 --mm mm.c short.rep\n"
      "{ printf '20000\\n2\\n5\\n1\\n'; cat short.rep; } >course.rep\n"
      "snug score --bits 64 --mm mm.c course.rep",
      1, "*= 63/100*FAILED*", "*no mm_realloc*");
}

/* A bump allocator, with `more(n)` for its memory. Its state is never reset but by `reset`. */
#define BUMP(prefix, more, reset)                                                                  \
  "printf 'a 0 100\\na 1 300\\nf 0\\nr 1 400\\nf 1\\n' >short.rep; cat >a.c <<'END'\n"             \
  "#include <stdbool.h>\n#include <string.h>\n#include <sys/mman.h>\n"                             \
  "void *sf_mem_grow(void);\nstatic char *top;\n" reset "\n"                                       \
  "void *" prefix "malloc(size_t n) { if (!top) top = " more "; top += 512; return top - 512; }\n" \
  "void " prefix "free(void *p) {}\n"                                                              \
  "void *" prefix "realloc(void *p, size_t n) { return memcpy(" prefix                             \
  "malloc(n), p, n); }\nEND\n"

TEST(each_adapter_gives_its_allocator_a_heap) {
  assert_shell(BUMP("sf_", "(sf_mem_init(), sf_mem_grow())", "") "snug score --mm a.c short.rep", 0,
               "* 4096 *", "*");
  assert_shell(
      BUMP("my", "0", "bool myinit(void *s, size_t n) { top = s; return true; }") "snug score --mm "
                                                                                  "a.c short.rep",
      0, "* 1424 *", "*");
}

TEST(a_malloc_library_is_taken_as_source_or_compiled) {
  assert_shell(BUMP("", "mmap(0, 8000, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)",
                    "") "snug score --mm a.c short.rep; cc -shared -fPIC a.c -o a.so; snug view "
                        "--mm a.so short.rep >/dev/null\n"
                        "snug score --mm a.so short.rep; snug check a.so || true",
               0, "a.c * 8192 *a.so * 8192 *fault: *", "*");
  assert_shell("echo 'int f;' >a.c; cc -shared -fPIC a.c -o a.so; snug check a.so", 1, "",
               "*does not export malloc*");
}

TEST(a_teacher_can_add_an_adapter) {
  assert_planted(
      "implicit", NULL, NULL,
      "sed 's/mm_\\(init\\|malloc\\|free\\|realloc\\)/own_\\1/g' mm.c >own.c\n"
      "sed s/my_/own_/g \"$SOURCE/src/lab/courses/mit.c\" >adapter.c; rm mm.c\n"
      "snug score --mm own.c --adapter adapter.c short.rep; snug score --mm own.c short.rep",
      2, "*= 63/100*", "*needs --adapter*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(config_h_sets_the_weights_and_the_traces),
      cmocka_unit_test(a_class_is_graded_by_the_teachers_config_h_and_not_a_students),
      cmocka_unit_test(the_makefiles_include_path_and_sources_are_used),
      cmocka_unit_test(the_makefiles_word_size_decides_the_points),
      cmocka_unit_test(the_makefiles_flags_are_used),
      cmocka_unit_test(a_driver_with_a_formula_of_its_own_is_pointed_out),
      cmocka_unit_test(a_modern_course_may_build_with_gcc_and_allow_any_heap),
      cmocka_unit_test(the_reference_speed_is_looked_up_for_this_processor),
      cmocka_unit_test(the_drivers_files_tell_its_mean_and_whether_growth_is_a_system_call),
      cmocka_unit_test(a_look_below_the_heap_finds_what_the_classic_driver_has_there),
      cmocka_unit_test(a_solution_that_passes_by_luck_gets_the_drivers_points_and_a_fault),
      cmocka_unit_test(renamed_interfaces_are_recognized),
      cmocka_unit_test(a_missing_realloc_fails_only_a_course_that_asks_for_one),
      cmocka_unit_test(each_adapter_gives_its_allocator_a_heap),
      cmocka_unit_test(a_malloc_library_is_taken_as_source_or_compiled),
      cmocka_unit_test(a_teacher_can_add_an_adapter),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
