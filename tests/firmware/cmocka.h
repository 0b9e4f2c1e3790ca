/* The part of cmocka that tests/heap uses, for targets that do not have it. The first failure ends
 * the program. */
#ifndef SNUG_TESTS_FIRMWARE_CMOCKA_H
#define SNUG_TESTS_FIRMWARE_CMOCKA_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
  const char *name;
  void (*run)(void **state);
};

#define print_message printf
#define skip() return
#define fail_msg(...) (printf("%s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), exit(1))
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("%s\n", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null assert_false
#define assert_non_null assert_true
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define assert_in_range(value, least, most)                                                        \
  assert_true((uintmax_t)(value) - (least) <= (most) - (least))
#define assert_ptr_equal(a, b) assert_true((const void *)(a) == (const void *)(b))
#define assert_ptr_not_equal(a, b) assert_true((const void *)(a) != (const void *)(b))
#define assert_string_equal(a, b) assert_false(strcmp(a, b))

#define cmocka_unit_test(test)                                                                     \
  { #test, test }
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
  run_tests(tests, sizeof(tests) / sizeof *(tests))

static inline int run_tests(const struct CMUnitTest *tests, size_t count) {
  for (size_t i = 0; i < count; i++) {
    puts(tests[i].name);
    fflush(stdout);
    tests[i].run(NULL);
  }
  return 0;
}

#endif
