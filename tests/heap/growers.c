/* Buffers that realloc grows a little at a time, under the default strategy. */
#include "picture.h"

#include <string.h>

enum { STEP = 48, LAST_SIZE = 100000, MOST_BUFFERS = 3 };

static char *buffers[MOST_BUFFERS];

/* Grows `count` buffers in turn, with a short-lived block after each step. Returns the least
 * share of the heap, in percent, that they filled once they were large. */
static size_t grow_in_turn(size_t count) {
  snug_heap *heap = rig_open((snug_heap_config){.alignment = 8}, RIG_ADJACENT, RIG_MEMORY, 0);
  memset(buffers, 0, sizeof buffers);
  void *small = NULL;
  size_t least = 100;
  for (size_t size = STEP; size < LAST_SIZE; size += STEP) {
    for (size_t i = 0; i < count; i++) {
      assert_non_null(buffers[i] = snug_heap_realloc(heap, buffers[i], size));
      memset(buffers[i] + size - STEP, (int)(size / STEP + i), STEP);
      void *next = snug_heap_malloc(heap, 20 + size % 100);
      snug_heap_free(heap, small);
      small = next;
    }
    size_t share = 100 * count * size / rig.given;
    least = size > LAST_SIZE / 4 && share < least ? share : least;
  }
  assert_sound();
  return least;
}

TEST(buffers_that_grow_in_turn_fill_the_heap_and_keep_their_contents) {
  for (size_t count = 1; count <= MOST_BUFFERS; count++) {
    assert_in_range(grow_in_turn(count), 80, 100);
    for (size_t i = 0; i < count; i++)
      for (size_t at = 0; at < LAST_SIZE - STEP; at += STEP / 2)
        assert_int_equal(buffers[i][at], (char)(at / STEP + 1 + i));
  }
}

TEST(a_gap_serves_a_request_that_nothing_else_can) {
  grow_in_turn(2);
  rig.limit = 0;
  for (size_t largest; (largest = snug_heap_largest_request(rig.heap));)
    assert_non_null(snug_heap_malloc(rig.heap, largest));
  assert_true(snug_heap_get_stats(rig.heap).free < 16);
}

TEST(a_buffer_that_has_stopped_growing_gets_no_gap) {
  snug_heap *heap = rig_open((snug_heap_config){.alignment = 8}, RIG_ADJACENT, RIG_MEMORY, 0);
  for (size_t i = 0; i < MOST_BUFFERS; i++) {
    void *buffer = NULL;
    for (size_t size = STEP; size < LAST_SIZE; size += STEP)
      buffer = snug_heap_realloc(heap, buffer, size);
  }
  assert_true(snug_heap_get_stats(heap).free < 16);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(buffers_that_grow_in_turn_fill_the_heap_and_keep_their_contents),
      cmocka_unit_test(a_gap_serves_a_request_that_nothing_else_can),
      cmocka_unit_test(a_buffer_that_has_stopped_growing_gets_no_gap),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
