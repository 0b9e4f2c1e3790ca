/* The default strategy's slabs and their map, as the walk shows them. Nothing
 * here depends on the values of the tuning constants. */
#include "picture.h"

#include <string.h>

enum { MANY = 4000, SLOT = 16 };

static char *blocks[MANY];

static void take_many(enum rig_source source) {
  assert_non_null(rig_open((snug_heap_config){.alignment = 8}, source, RIG_MEMORY, 0));
  for (size_t i = 0; i < MANY; i++)
    blocks[i] = memset(snug_heap_malloc(rig.heap, SLOT), 0xff, SLOT);
  assert_int_equal(picture_block(blocks[MANY / 2]).kind, SNUG_BLOCK_USED_SLOT);
}

TEST(a_few_small_blocks_pay_for_no_slab) {
  snug_heap *heap = rig_open((snug_heap_config){.alignment = 8}, RIG_ADJACENT, RIG_MEMORY, 0);
  size_t overhead = snug_heap_get_stats(heap).overhead;
  for (int i = 0; i < 3; i++)
    snug_heap_malloc(heap, SLOT);
  assert_heap("U24 U24 U24");
  assert_int_equal(snug_heap_get_stats(heap).overhead, overhead);
}

TEST(a_setting_turns_slabs_off) {
  for (enum rig_source source = RIG_BUFFER; source <= RIG_ADJACENT; source++) {
    rig_open((snug_heap_config){.settings = SNUG_NO_SLABS}, source, RIG_MEMORY, 0);
    for (size_t i = 0; i < MANY; i++)
      snug_heap_malloc(rig.heap, SLOT);
    assert_int_equal(picture_count(SNUG_BLOCK_USED), MANY);
  }
}

TEST(a_size_that_is_rare_among_the_requests_pays_for_no_slab) {
  take_many(RIG_BUFFER);
  for (size_t i = 0; i < 40; i++)
    assert_int_equal(picture_block(snug_heap_malloc(rig.heap, 5 * SLOT)).kind, SNUG_BLOCK_USED);
}

TEST(a_busy_size_loses_its_tags) {
  for (enum rig_source source = RIG_BUFFER; source <= RIG_ADJACENT; source++) {
    take_many(source);
    assert_true(picture_count(SNUG_BLOCK_USED_SLOT) > MANY * 9 / 10);
    snug_heap_stats stats = snug_heap_get_stats(rig.heap);
    assert_true(stats.used + stats.overhead < MANY * (SLOT + 3));
  }
}

TEST(a_freed_slot_is_used_again_before_the_heap_grows) {
  take_many(RIG_ADJACENT);
  size_t given = rig.given;
  for (size_t i = 0; i < MANY; i += 2)
    snug_heap_free(rig.heap, blocks[i]);
  for (size_t i = 0; i < MANY * 9 / 20; i++)
    snug_heap_malloc(rig.heap, SLOT);
  assert_int_equal(rig.given, given);
}

TEST(empty_slabs_merge_back_into_the_heap) {
  take_many(RIG_ADJACENT);
  for (size_t i = 1; i < MANY - 1; i++)
    snug_heap_free(rig.heap, blocks[i]);
  assert_sound();
  rig.limit = 0;
  assert_non_null(snug_heap_malloc(rig.heap, MANY * SLOT / 8));
}

TEST(a_slot_stays_for_a_size_that_fits_and_moves_for_one_that_does_not) {
  take_many(RIG_BUFFER);
  char *slot = memcpy(blocks[MANY / 2], "carried", 8);
  assert_ptr_equal(snug_heap_realloc(rig.heap, slot, SLOT - 1), slot);
  assert_string_equal(snug_heap_realloc(rig.heap, slot, SLOT + 1), "carried");
  assert_int_equal(picture_block(slot).kind, SNUG_BLOCK_FREE_SLOT);
}

TEST(a_full_heap_serves_a_smaller_request_from_a_slot) {
  take_many(RIG_BUFFER);
  for (size_t largest; (largest = snug_heap_largest_request(rig.heap));)
    snug_heap_malloc(rig.heap, largest);
  snug_heap_free(rig.heap, blocks[MANY / 2]);
  assert_ptr_equal(snug_heap_malloc(rig.heap, 1), blocks[MANY / 2]);
}

TEST(misuse_of_a_slot_is_reported) {
  take_many(RIG_BUFFER);
  snug_heap_free(rig.heap, blocks[MANY / 2] + 8);
  assert_int_equal(rig.misuse, SNUG_INVALID_POINTER);
  snug_heap_free(rig.heap, blocks[MANY / 2]);
  snug_heap_free(rig.heap, blocks[MANY / 2]);
  assert_int_equal(rig.misuse, SNUG_DOUBLE_FREE);
  assert_int_equal(rig.misuses, 2);
  assert_sound();
}

/* The map must grow to reach each new run of slabs, while slabs come and go under it. */
TEST(slabs_work_however_far_up_the_heap_they_lie) {
  take_many(RIG_ADJACENT);
  for (size_t i = 0; i < MANY; i++) {
    if (i % 1000 == 0)
      assert_non_null(snug_heap_malloc(rig.heap, RIG_MEMORY / 6));
    snug_heap_free(rig.heap, blocks[i]);
    assert_non_null(blocks[i] = snug_heap_malloc(rig.heap, 3 * SLOT));
    if (i % 8 == 0)
      assert_sound();
  }
  assert_true(picture_count(SNUG_BLOCK_USED_SLOT) > MANY * 3 / 4);
  for (size_t i = 0; i < MANY; i++)
    snug_heap_free(rig.heap, blocks[i]);
  assert_int_equal(rig.misuses + picture_count(SNUG_BLOCK_SLAB), 0);
}

/* High in the heap, the map takes several calls to make, and no slab exists until it is done. */
TEST(a_map_that_no_slab_came_to_use_is_freed_too) {
  for (enum rig_source source = RIG_BUFFER; source <= RIG_ADJACENT; source++) {
    for (size_t count = 1; count < 100; count++) {
      snug_heap *heap = rig_open((snug_heap_config){.alignment = 8}, source, RIG_MEMORY, 0);
      size_t overhead = snug_heap_get_stats(heap).overhead;
      for (size_t i = 0; i < count; i++)
        blocks[i] = snug_heap_malloc(heap, i ? SLOT : RIG_MEMORY * 7 / 8);
      for (size_t i = 0; i < count; i++)
        snug_heap_free(heap, blocks[i]);
      assert_sound();
      assert_int_equal(snug_heap_get_stats(heap).overhead, overhead);
    }
  }
}

TEST(a_segment_that_has_stopped_growing_gets_slabs_again) {
  take_many(RIG_ADJACENT);
  char *middle = blocks[MANY / 2];
  assert_non_null(rig_region(64)); /* the source's next memory is not adjacent */
  assert_non_null(snug_heap_malloc(rig.heap, 8192));
  snug_heap_reset(rig.heap);
  size_t slots_below = 0;
  for (size_t i = 0; i < MANY / 4; i++) {
    char *block = snug_heap_malloc(rig.heap, SLOT);
    slots_below += block < middle && picture_block(block).kind == SNUG_BLOCK_USED_SLOT;
  }
  assert_true(slots_below > MANY / 8);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_few_small_blocks_pay_for_no_slab),
      cmocka_unit_test(a_setting_turns_slabs_off),
      cmocka_unit_test(a_size_that_is_rare_among_the_requests_pays_for_no_slab),
      cmocka_unit_test(a_busy_size_loses_its_tags),
      cmocka_unit_test(a_freed_slot_is_used_again_before_the_heap_grows),
      cmocka_unit_test(empty_slabs_merge_back_into_the_heap),
      cmocka_unit_test(a_slot_stays_for_a_size_that_fits_and_moves_for_one_that_does_not),
      cmocka_unit_test(a_full_heap_serves_a_smaller_request_from_a_slot),
      cmocka_unit_test(a_segment_that_has_stopped_growing_gets_slabs_again),
      cmocka_unit_test(misuse_of_a_slot_is_reported),
      cmocka_unit_test(slabs_work_however_far_up_the_heap_they_lie),
      cmocka_unit_test(a_map_that_no_slab_came_to_use_is_freed_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
