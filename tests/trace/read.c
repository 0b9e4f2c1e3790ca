#include "text.h"
#include "unit.h"

#include <string.h>

static void assert_reads_as(const char *text, const char *ops) {
  g_autoptr(trace) read = trace_from_text(text);
  g_autofree char *written = trace_to_text(read, NULL);
  assert_string_equal(written + strlen("snug-trace 1\n"), ops);
}

static void assert_refused(const char *text, const char *message) {
  g_autoptr(GError) error = NULL;
  assert_null(trace_from_bytes(text, strlen(text), &error));
  assert_string_equal(error->message, message);
  assert_int_equal(error->code, TRACE_ERROR_INVALID);
}

static void assert_header(const char *header, const char *rules, trace_weight weight) {
  g_autofree char *text = g_strconcat(header, "a 0 8\n", NULL);
  g_autoptr(trace) read = trace_from_text(text);
  assert_ptr_equal(read->rules, rules_named(rules));
  assert_int_equal(read->weight, weight);
}

TEST(tells_the_headers_apart) {
  assert_header("20000\n1\n1\n1\n", "classic", TRACE_SCORED);
  assert_header("4\n1\n1\n0\n", "classic", TRACE_SCORED);
  assert_header("3\n1\n1\n1\n", "2012", TRACE_THROUGHPUT_ONLY);
  assert_header("0\n1\n1\n0\n", "2012", TRACE_UNSCORED);
  assert_header("2\n1\n1\n2\n", "modern", TRACE_UTILIZATION_ONLY);
  assert_header("1 1 1 800\n", "modern", TRACE_SCORED);
  assert_header("snug-trace 1\n", "none", TRACE_SCORED);
  assert_header("", "none", TRACE_SCORED);
}

TEST(reads_text_however_it_was_saved) {
  static const char *const forms[] = {
      "99\n1\n2\n1\na 0 8\nf 0",
      "99\r\n1\r\n2\r\n1\r\na 0 8\r\nf 0\r\n",
      "99\r1\r2\r1\ra 0 8\rf 0\r",
      "\357\273\27799\n1\n2\n1\na 0 8\nf 0\n",
      "\357\273\277# title\n\n99 # heap\n1\n2\n1\n\n  a\t0  8 \t\n# caf\303\251\nf 0#done\n\n\n",
  };
  for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
    assert_reads_as(forms[i], "a 0 8\nf 0\n");
}

TEST(reads_every_operation) {
  const char *ops = "a 7 0\nc 4294967294 64\nm 2 100 4096\nw 2 10\nr 9 16\nr 9 0\nf 9\nf -1\nf 7\n"
                    "a 7 2147418112\n";
  assert_reads_as(ops, ops);
}

TEST(a_realloc_may_give_its_block_a_new_id) {
  assert_reads_as("snug-trace 1\na 70 8\nr 70 24 90\na 70 4\nf 90\nf -1\n",
                  "a 0 8\nr 0 24\na 1 4\nf 0\nf -1\n");
  assert_refused("snug-trace 1\na 7 8\nr 7 9 5\nf 7\n", "-:4: frees block 7, which is not live");
  assert_refused("snug-trace 1\na 7 8\na 5 8\nr 7 9 5\n",
                 "-:4: allocates block 5, which is still live from line 3");
  assert_refused("snug-trace 1\na 7 8\nr 7 0 5\n",
                 "-:3: a realloc to 0 bytes frees its block, which gets no new id");
  assert_refused("a 7 8\nr 7 9 5\n", "-:2: expected \"r ID SIZE\"");
}

TEST(comments_above_the_ops_give_a_title_and_the_pointer_size) {
  g_autoptr(trace) both = trace_from_text("snug-trace 1\n# ls\n# pointer-size 8\na 0 8\n");
  assert_string_equal(both->comment, "ls");
  assert_int_equal(both->pointer_size, 8);
  g_autoptr(trace) device = trace_from_text("snug-trace 1\r\n# pointer-size 4\r\na 0 8\r\n");
  assert_null(device->comment);
  assert_int_equal(device->pointer_size, 4);
}

TEST(a_missing_size_repeats_the_one_before) {
  assert_reads_as("a 0 8\nr 0 24\nf 0\na 1\n", "a 0 8\nr 0 24\nf 0\na 1 24\n");
  assert_refused("a 0\n", "-:1: expected \"a ID SIZE\"");
  assert_refused("snug-trace 1\na 0 8\na 1\n", "-:3: expected \"a ID SIZE\"");
}

TEST(stops_at_the_count_in_the_header) {
  g_autoptr(trace) read = trace_from_text("1\n1\n2\n0\na 0 8\nf 0\nf 0\n");
  assert_int_equal(read->op_count, 2);
  assert_int_equal(read->surplus_ops, 1);
}

TEST(reuses_slots_and_finds_the_peak) {
  g_autoptr(trace) read =
      trace_from_text("a 500 10\na 900 20\n\nf 500\nf -1\nr 3 5\nr 900 40\nr 3 0\nf 3\n");
  static const unsigned slots[] = {1, 2, 1, 0, 1, 2, 1, 0};
  for (size_t i = 0; i < G_N_ELEMENTS(slots); i++)
    assert_int_equal(read->ops[i].slot, slots[i]);
  assert_int_equal(read->slot_count, 3);
  assert_int_equal(read->peak_bytes, 45);
  assert_int_equal(read->peak_op, 5);
  assert_int_equal(read->origins[2].line, 4);
  assert_int_equal(read->origins[2].id, 500);
}

TEST(refuses_inconsistent_operations) {
  assert_refused("a 0 8\nf 0\nf 0\n", "-:3: frees block 0, which is not live");
  assert_refused("a 0 8\nr 0 0\nf 0\nf 0\n", "-:4: frees block 0, which is not live");
  assert_refused("\na 0 8\na 0 8\n", "-:3: allocates block 0, which is still live from line 2");
  assert_refused("w 0 8\n", "-:1: writes to block 0, which is not live");
  assert_refused("a -1 8\n", "-:1: the id -1 is only for free(NULL)");
  assert_refused("m 0 8 24\n", "-:1: the alignment 24 is not a power of two up to 1073741824");
}

TEST(refuses_malformed_lines) {
  assert_refused("a 0 -8\n", "-:1: expected a size that is not negative, found \"-8\"");
  assert_refused("a 0 1,024\n", "-:1: expected a size in bytes, found \"1,024\"");
  assert_refused("f 4294967295\n",
                 "-:1: expected an id from 0 to 4294967294, found \"4294967295\"");
  assert_refused("alloc 0 8\n", "-:1: expected an operation (a, f, r, c, m or w), found \"alloc\"");
  assert_refused("a 0 8\nf 0 8\n", "-:2: expected \"f ID\"");
  assert_refused("a 0 8 f 0\n", "-:1: too many fields for a line of a trace");
  assert_refused("a 0 11111111111111111111111111111111\n",
                 "-:1: a field is too long for a line of a trace");
  assert_refused("\177ELF", "-:1: the byte 0x7f is not text; a trace is ASCII or UTF-8");
}

TEST(refuses_malformed_headers) {
  assert_refused("1\n2\n3\na 0 8\n", "-:4: the header has 3 of its 4 numbers");
  assert_refused("1 1 1 1\n1\n", "-:2: the header has more than 4 numbers");
  assert_refused("snug-trace 2\n", "-:1: this snug reads only \"snug-trace 1\"");
  assert_refused("1\n1\n100000001\n0\n",
                 "-:4: the header promises 100000001 operations; the limit is 100000000");
}

TEST(refuses_a_file_that_is_cut_short) {
  assert_refused("", "-:1: the trace has no operations");
  assert_refused("1\n1\n", "-:2: the header has 2 of its 4 numbers");
  assert_refused("1\n1\n2\n0\na 0 8\n", "-:5: the file is cut short: it has 1 of 2 operations");
  assert_refused("a 0 8\na 1", "-:2: expected \"a ID SIZE\"; the file may be cut short");
}

TEST(tells_an_emulated_heap_from_an_error) {
  g_autoptr(GError) error = NULL;
  const char *text = "a 0 58432548578713656\n";
  assert_null(trace_from_bytes(text, strlen(text), &error));
  assert_int_equal(error->code, TRACE_ERROR_EMULATED);
}

TEST(only_a_lab_trace_that_fits_gets_the_lab_limit) {
  const lab_rules *classic = rules_named("classic");
  g_autoptr(trace) fits = trace_from_text("99 1 1 1\na 0 20000000\n");
  g_autoptr(trace) larger = trace_from_text("99 1 1 1\na 0 300000000\n");
  g_autoptr(trace) aligned = trace_from_text("m 0 1 1073741824\n");
  assert_int_equal(trace_heap_limit(fits, classic), 20 << 20);
  assert_true(trace_heap_limit(larger, classic) > 2 * larger->peak_bytes);
  assert_true(trace_heap_limit(aligned, classic) > 2 * (uint64_t)TRACE_MAX_ALIGNMENT);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tells_the_headers_apart),
      cmocka_unit_test(reads_text_however_it_was_saved),
      cmocka_unit_test(reads_every_operation),
      cmocka_unit_test(a_realloc_may_give_its_block_a_new_id),
      cmocka_unit_test(comments_above_the_ops_give_a_title_and_the_pointer_size),
      cmocka_unit_test(a_missing_size_repeats_the_one_before),
      cmocka_unit_test(stops_at_the_count_in_the_header),
      cmocka_unit_test(reuses_slots_and_finds_the_peak),
      cmocka_unit_test(refuses_inconsistent_operations),
      cmocka_unit_test(refuses_malformed_lines),
      cmocka_unit_test(refuses_malformed_headers),
      cmocka_unit_test(refuses_a_file_that_is_cut_short),
      cmocka_unit_test(tells_an_emulated_heap_from_an_error),
      cmocka_unit_test(only_a_lab_trace_that_fits_gets_the_lab_limit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
