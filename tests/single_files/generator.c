/* The generator of mm.c files: its choices, its refusals, and the drivers' demands. */
#include "cli/shell.h"

#define GENERATE "generate() { cmake \"$@\" -P \"$SOURCE/cmake/amalgamate.cmake\"; }\n"

/* Compiles one with its driver's flags, against the project's stand-ins for the
 * driver's headers. */
#define COMPILE                                                                                    \
  "compile() { cc -c -Wall -Wextra -Werror -O2 -I\"$SOURCE/src/trace\" "                           \
  "-I\"$SOURCE/src/lab/include\" \"$@\"; }\n"

TEST(each_mm_c_passes_its_drivers_flags_and_checks) {
  assert_shell(COMPILE
               "compile -DMM_INIT_TYPE=int -DMEMLIB_BEFORE_MODERN \"$BUILD/mm.c\"\n"
               "compile -DMM_INIT_TYPE=int -DMEMLIB_BEFORE_MODERN -DDRIVER -std=gnu99 "
               "-pedantic \"$BUILD/mm-2012.c\"\n"
               "compile -DMM_INIT_TYPE=bool -DDRIVER -fno-pic \"$BUILD/mm-modern.c\"\n"
               "size -A mm-modern.o | awk '/^.(data|bss)/ { n += $2 } END { exit n > 128 }'\n"
               "grep -E '^\\s*#\\s*define\\s+\\w+\\(' \"$BUILD/mm-modern.c\" || test $? = 1",
               0, "", "");
}

TEST(an_mm_c_can_have_any_strategy_and_settings) {
  assert_shell(
      GENERATE COMPILE
      "for name in implicit-{first,next,best} explicit-{lifo,address} segregated tree buddy; do\n"
      "  generate -DOUTPUT=mm.c -DDRIVER=classic -DSTRATEGY=$name "
      "-DSETTINGS=textbook,defer-coalescing\n"
      "  compile -O0 -DMM_INIT_TYPE=int mm.c\n"
      "  nm mm.o | grep -c \" [DR] snug_${name/-/_}$\"\n"
      "  nm -u mm.o | grep snug_ && exit 1\n"
      "done\n"
      "grep 'define MM_SETTINGS (' mm.c",
      0, "*SNUG_TEXTBOOK | SNUG_DEFER_COALESCING*", "");
}

TEST(the_strategy_in_contributing_works) {
  assert_shell("cp -r \"$SOURCE\"/{LICENSE,cmake,include} . && mkdir src\n"
               "cp -r \"$SOURCE\"/src/{heap,lab} src\n"
               "sed -n '/^```c$/,/^```$/{/```/!p}' \"$SOURCE/CONTRIBUTING.md\" "
               ">src/heap/fit/implicit_worst.c\n"
               "sed -i '/ snug_buddy;/{p;s/buddy/implicit_worst/}' include/snug/heap.h\n"
               "cmake -DOUTPUT=mm.c -DDRIVER=classic -DSTRATEGY=implicit-worst "
               "-P cmake/amalgamate.cmake\n"
               "snug gen random --ops 2000 -o t.rep && snug score --mm mm.c t.rep",
               0, "*Perf index*", "*");
}

TEST(the_generator_refuses_what_it_does_not_know) {
  assert_shell(GENERATE "generate -DOUTPUT=mm.c -DDRIVER=new", 1, "", "*Unknown driver 'new'*");
  assert_shell(GENERATE "generate -DOUTPUT=mm.c -DDRIVER=2012 -DSTRATEGY=worst", 1, "",
               "*Unknown strategy 'worst'*buddy*");
  assert_shell(GENERATE
               "generate -DOUTPUT=mm.c -DDRIVER=2012 -DSTRATEGY=tree -DSETTINGS=double-free",
               1, "", "*Unknown setting 'double-free'*textbook*");
  assert_shell(GENERATE "generate -DOUTPUT=mm.c -DDRIVER=2012 -DSETTINGS=textbook", 1, "",
               "*takes no settings*");
  assert_shell(GENERATE "generate -DOUTPUT=mm.c -DDRIVER=2012 -DSTRATEGY=tree -DSETTINGS=no-slabs",
               1, "", "*Only the snug strategy*");
}

TEST(the_generator_spares_a_file_that_it_did_not_write) {
  assert_shell(GENERATE "echo mine >mm.c\n"
                        "generate -DOUTPUT=mm.c -DDRIVER=classic || cat mm.c",
               0, "mine\n", "*was not generated*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_mm_c_passes_its_drivers_flags_and_checks),
      cmocka_unit_test(an_mm_c_can_have_any_strategy_and_settings),
      cmocka_unit_test(the_strategy_in_contributing_works),
      cmocka_unit_test(the_generator_refuses_what_it_does_not_know),
      cmocka_unit_test(the_generator_spares_a_file_that_it_did_not_write),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
