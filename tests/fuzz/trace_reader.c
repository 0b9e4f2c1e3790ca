/* Any bytes give a message or a trace; and a trace, written in each format, reads back. */
#include "trace/text.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_round_trip(const trace *source) {
  g_autofree char *text = trace_to_text(source, NULL);
  g_autoptr(trace) again = trace_from_text(text);
  g_assert_cmpuint(again->op_count, ==, source->op_count);
  g_assert_true(memcmp(again->ops, source->ops, source->op_count * sizeof(trace_op)) == 0);
}

static void check_conversion(const trace *source, const lab_rules *rules) {
  g_autofree char *text = trace_to_text(source, rules);
  g_autoptr(trace) again = trace_from_text(text);
  g_assert_true(again->rules == rules);
  g_assert_cmpuint(again->surplus_ops, ==, 0);
  /* A request for 0 bytes becomes one for 1. */
  g_assert_cmpuint(again->peak_bytes - source->peak_bytes, <, source->slot_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  g_autoptr(GError) error = NULL;
  g_autoptr(trace) source = trace_from_bytes(bytes, size, &error);
  if (!source) {
    g_assert_true(g_str_has_prefix(error->message, "-:") && g_str_is_ascii(error->message));
    return 0;
  }
  for (size_t i = 0; i < source->op_count; i++)
    g_assert_cmpuint(source->ops[i].slot, <, source->slot_count);
  check_round_trip(source);
  for (size_t i = 0; i < RULES_COUNT && source->slot_count > 1; i++)
    check_conversion(source, &rules_table[i]);
  return 0;
}
