#include "text.h"
#include "unit.h"

#include "trace/generate.h"

static char *generated_text(const trace_workload *workload, uint32_t seed) {
  g_autoptr(trace) made = trace_generate(workload, seed, 500);
  return trace_to_text(made, NULL);
}

static void assert_exact_and_balanced(const trace_workload *workload, uint32_t length) {
  g_autoptr(trace) made = trace_generate(workload, length, length);
  assert_int_equal(made->op_count, length);
  int live = 0;
  for (const trace_op *op = made->ops; op < made->ops + length; op++)
    live += (op->kind == TRACE_MALLOC) - (op->kind == TRACE_FREE && op->slot);
  assert_int_equal(live, 0);
}

TEST(has_the_length_asked_for_and_frees_every_block) {
  for (const trace_workload *each = trace_workloads; each->name; each++)
    for (uint32_t length = 2; length < 20000; length += 1 + length / 16)
      assert_exact_and_balanced(each, length);
}

TEST(the_seed_decides_the_trace) {
  for (const trace_workload *each = trace_workloads; each->name; each++) {
    g_autofree char *first = generated_text(each, 1), *again = generated_text(each, 1),
                    *other = generated_text(each, 2);
    assert_string_equal(first, again);
    assert_string_not_equal(first, other);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(has_the_length_asked_for_and_frees_every_block),
      cmocka_unit_test(the_seed_decides_the_trace),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
