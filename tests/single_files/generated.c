/* The generated files, used as their users would. */
#include "cli/shell.h"

TEST(the_library_is_two_files_that_stand_alone) {
  assert_shell("mkdir snug && cp \"$BUILD\"/snug.[ch] snug && cp snug/snug.h snug/heap.h\n"
               "cc -std=c99 -pedantic -Wall -Wextra -Werror -I. snug/snug.c "
               "\"$SOURCE/examples/static_buffer.c\"\n"
               "./a.out",
               0, "newest: reading 1000*", "");
}

/* With blocks aligned to only 4, the resource must still align what needs 8. */
TEST(pmr_works_beside_the_two_files) {
  assert_shell("cp \"$BUILD\"/snug.[ch] \"$SOURCE/include/snug/pmr.hpp\" .\n"
               "cat >main.cpp <<END\n"
               "#include \"pmr.hpp\"\n"
               "int main() {\n"
               "  static char memory[4096];\n"
               "  snug_heap_config config{};\n"
               "  config.alignment = 4;\n"
               "  snug::heap_resource resource(memory, sizeof memory, &config);\n"
               "  for (int i = 0; i < 20; i++)\n"
               "    if (reinterpret_cast<std::uintptr_t>(resource.allocate(16, 8)) % 8)\n"
               "      return 1;\n"
               "}\n"
               "END\n"
               "cc -DSNUG_SMALL -c snug.c && c++ -std=c++17 main.cpp snug.o && ./a.out",
               0, "", "");
}

TEST(each_mm_c_scores_under_its_own_rules) {
  assert_shell(
      "snug gen random --ops 2000 -o t.rep 2>/dev/null\n"
      "for name in mm mm-2012 mm-modern; do snug score --mm \"$BUILD/$name.c\" t.rep; done",
      0, "*classic rules*2012 rules*modern rules*", "*");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_library_is_two_files_that_stand_alone),
      cmocka_unit_test(pmr_works_beside_the_two_files),
      cmocka_unit_test(each_mm_c_scores_under_its_own_rules),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
