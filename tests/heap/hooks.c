/* What a heap tells of itself, and what it clears: the counts, the hooks and their trace. */
#include "picture.h"

#include <stdio.h>
#include <string.h>

enum { SIZE = 8192, SECRET = 0x5e };

static snug_heap *open_heap(snug_heap_config config) {
  assert_non_null(rig_open(config, RIG_BUFFER, SIZE, 0));
  return rig.heap;
}

TEST(the_counts_are_of_blocks_given_and_taken_back) {
  snug_heap *heap = open_heap((snug_heap_config){0});
  void *first = snug_heap_malloc(heap, 100), *second = snug_heap_calloc(heap, 2, 50);
  assert_ptr_equal(snug_heap_realloc(heap, second, 200), second);
  assert_ptr_not_equal(snug_heap_realloc(heap, first, 300), first);
  snug_heap_free(heap, second);
  snug_heap_free(heap, NULL);
  assert_null(snug_heap_malloc(heap, SIZE));
  snug_heap_stats stats = snug_heap_get_stats(heap);
  assert_int_equal(stats.allocations, 3);
  assert_int_equal(stats.frees, 2);
  assert_int_equal(stats.failures, 1);
}

TEST(the_least_free_is_kept_until_the_peak_is_reset) {
  snug_heap *heap = open_heap((snug_heap_config){0});
  assert_non_null(snug_heap_malloc(heap, 1000));
  void *block = snug_heap_malloc(heap, 5000);
  size_t least = snug_heap_get_stats(heap).free;
  snug_heap_free(heap, block);
  assert_int_equal(snug_heap_get_stats(heap).least_free, least);
  snug_heap_reset_peak(heap);
  snug_heap_stats stats = snug_heap_get_stats(heap);
  assert_int_equal(stats.least_free, stats.free);
  assert_int_equal(stats.peak, stats.used);
}

static void assert_event(snug_event expected) {
  assert_int_equal(rig.events, 1);
  assert_int_equal(rig.event.kind, expected.kind);
  assert_ptr_equal(rig.event.pointer, expected.pointer);
  assert_ptr_equal(rig.event.previous, expected.previous);
  assert_int_equal(rig.event.size, expected.size);
  assert_int_equal(rig.event.alignment, expected.alignment);
  assert_false(rig.lock_misused);
  rig.events = 0;
}

TEST(each_call_is_one_event) {
  snug_heap *heap = open_heap((snug_heap_config){.lock = rig_lock,
                                                 .unlock = rig_unlock,
                                                 .on_alloc = rig_hook,
                                                 .on_free = rig_hook,
                                                 .on_failure = rig_hook});
  void *block = snug_heap_calloc(heap, 3, 10);
  assert_event((snug_event){SNUG_EVENT_ALLOC, block, NULL, 30, 1});
  void *aligned = snug_heap_aligned_alloc(heap, 64, 5);
  assert_event((snug_event){SNUG_EVENT_ALLOC, aligned, NULL, 5, 64});
  void *moved = snug_heap_realloc(heap, block, 500);
  assert_event((snug_event){SNUG_EVENT_ALLOC, moved, block, 500, 1});
  assert_null(snug_heap_realloc(heap, moved, SIZE));
  assert_event((snug_event){SNUG_EVENT_FAILURE, NULL, moved, SIZE, 1});
  snug_heap_realloc(heap, moved, 0);
  assert_event((snug_event){SNUG_EVENT_FREE, NULL, moved, 0, 1});
  snug_heap_free(heap, moved);
  snug_heap_free(heap, NULL);
  assert_int_equal(rig.events, 0);
}

TEST(a_hook_can_be_set_alone) {
  const snug_heap_config configs[] = {
      {.on_alloc = rig_hook}, {.on_free = rig_hook}, {.on_failure = rig_hook}};
  for (size_t i = 0; i < 3; i++) {
    snug_heap *heap = open_heap(configs[i]);
    snug_heap_free(heap, snug_heap_malloc(heap, 10));
    snug_heap_malloc(heap, SIZE);
    assert_int_equal(rig.events, 1);
    assert_int_equal(rig.event.kind, SNUG_EVENT_ALLOC + i);
  }
}

/* A word of the secret, since a single byte could be part of a link. */
static size_t count_secrets(void) {
  static const char secret[] = {SECRET, SECRET, SECRET, SECRET};
  size_t count = 0;
  for (size_t at = 0; at < SIZE; at += sizeof secret)
    count += memcmp((char *)rig.heap + at, secret, sizeof secret) == 0 ? sizeof secret : 0;
  return count;
}

static void *secret_block(size_t size) {
  return memset(snug_heap_malloc(rig.heap, size), SECRET, size);
}

TEST(clearing_leaves_no_copy_of_what_was_given_up) {
  for (size_t i = 0; i < RIG_STRATEGIES; i++) {
    snug_heap *heap = open_heap(
        (snug_heap_config){.strategy = rig_strategies[i].strategy, .settings = SNUG_CLEAR_ON_FREE});
    void *first = secret_block(400), *second = secret_block(400);
    secret_block(100);
    snug_heap_free(heap, first);
    assert_int_equal(count_secrets(), 500);
    second = snug_heap_realloc(heap, second, 600);
    assert_int_equal(count_secrets(), 500);
    snug_heap_realloc(heap, second, 40);
    assert_int_equal(count_secrets(), 140);
    snug_heap_reset(heap);
    assert_int_equal(count_secrets(), 0);
    assert_sound();
  }
}

static void assert_line(snug_event event, const char *expected) {
  char line[SNUG_TRACE_LINE];
  assert_int_equal(snug_trace_event(line, &event), strlen(expected));
  assert_string_equal(line, expected);
}

TEST(events_become_lines_of_a_trace) {
  void *low = (void *)800, *high = (void *)1604;
  assert_line((snug_event){SNUG_EVENT_ALLOC, low, NULL, 0, 1}, "a 100 0\n");
  assert_line((snug_event){SNUG_EVENT_ALLOC, low, NULL, 10, 64}, "m 100 10 64\n");
  assert_line((snug_event){SNUG_EVENT_ALLOC, low, low, 99, 1}, "r 100 99\n");
  assert_line((snug_event){SNUG_EVENT_ALLOC, high, low, 1000, 1}, "r 100 1000 200\n");
  assert_line((snug_event){SNUG_EVENT_FREE, NULL, high, 0, 1}, "f 200\n");
  assert_line((snug_event){SNUG_EVENT_FAILURE, NULL, NULL, UINT32_MAX, 1}, "# failed 4294967295\n");
  char header[SNUG_TRACE_LINE], expected[SNUG_TRACE_LINE];
  snug_trace_header(header);
  snprintf(expected, sizeof expected, "snug-trace 1\n# pointer-size %zu\n", sizeof(void *));
  assert_string_equal(header, expected);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_counts_are_of_blocks_given_and_taken_back),
      cmocka_unit_test(the_least_free_is_kept_until_the_peak_is_reset),
      cmocka_unit_test(each_call_is_one_event),
      cmocka_unit_test(a_hook_can_be_set_alone),
      cmocka_unit_test(clearing_leaves_no_copy_of_what_was_given_up),
      cmocka_unit_test(events_become_lines_of_a_trace),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
