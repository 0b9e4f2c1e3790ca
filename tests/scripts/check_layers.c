/* scripts/check_layers.py, on small trees with a fault planted in them. */
#include "cli/shell.h"

/* `add FILE LINE` appends to a file under src/. The tree that this makes is sound. */
#define TREE                                                                                       \
  "add() { mkdir -p src/$(dirname $1); echo \"$2\" >>src/$1; };"                                   \
  "add heap/block.h '#include <stddef.h>'; add heap/fit/list.h '#include \"../block.h\"';"         \
  "add lab/a.c '#include \"a.h\"'; add lab/a.h '#include \"b.h\"';"                                \
  "add lab/b.h '#include \"heap/block.h\"'; add cli/main.h '#include \"lab/a.h\"';"
#define CHECK ";$SOURCE/scripts/check_layers.py ."

TEST(a_sound_tree_passes_and_an_empty_one_does_not) {
  assert_shell(TREE "true" CHECK, 0, "", "");
  assert_shell("true" CHECK, 1, "", "there are no sources under *");
}

TEST(an_include_against_the_order_fails_however_it_is_written) {
#define AGAINST(line)                                                                              \
  assert_shell(TREE "add trace/t.c '" line "'" CHECK, 1,                                           \
               "src/trace/t.c: includes src/cli/main.h, which is in a later layer\n", "")
  AGAINST("#include \"cli/main.h\"");
  AGAINST("#include \"../cli/main.h\"");
  AGAINST("#include \"main.h\"");
  AGAINST("  #  include <cli/main.h>");
}

TEST(a_public_header_includes_nothing_private) {
  assert_shell(TREE "add ../include/snug/x.h '#include \"heap/block.h\"'" CHECK, 1,
               "include/snug/x.h: includes src/heap/block.h, *", "");
}

TEST(a_folder_needs_a_place_in_the_order) {
  assert_shell(TREE "add util/x.c ''" CHECK, 1, "src/util/x.c: is in no layer\n", "");
}

TEST(files_that_need_each_other_fail) {
  assert_shell(TREE "add lab/b.c '#include \"a.h\"'" CHECK, 1,
               "these need each other: src/lab/? -> src/lab/? -> src/lab/?\n", "");
  assert_shell(TREE
               "add lab/b.c '#include \"sub/c.h\"'; add lab/sub/c.h '#include \"lab/a.h\"'" CHECK,
               1, "these need each other: *src/lab/b -> src/lab/sub/c*\n", "");
  assert_shell(TREE "add view/page/x.js 'import { y } from \"view/y.js\";';"
                    "add view/page/y.js 'import \"view/x.js\";'" CHECK,
               1, "these need each other: src/view/page/*\n", "");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_sound_tree_passes_and_an_empty_one_does_not),
      cmocka_unit_test(an_include_against_the_order_fails_however_it_is_written),
      cmocka_unit_test(a_public_header_includes_nothing_private),
      cmocka_unit_test(a_folder_needs_a_place_in_the_order),
      cmocka_unit_test(files_that_need_each_other_fail),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
