/* Which blocks each strategy and setting makes, spelled out. */
#include "picture.h"

#include <stdlib.h>
#include <string.h>

static char *block[16];

static void open_heap(const snug_strategy *strategy, unsigned settings, enum rig_source source) {
  snug_heap_config config = {.alignment = 8, .strategy = strategy, .settings = settings};
  assert_non_null(rig_open(config, source, 1 << 16, 0));
}

/* Sizes here are those of blocks, with their tags. */
static char *take(size_t size) {
  return snug_heap_malloc(rig.heap, size - 8);
}

static char *resize(size_t index, size_t size) {
  return snug_heap_realloc(rig.heap, block[index], size - 8);
}

static void give(size_t index) {
  snug_heap_free(rig.heap, block[index]);
}

/* Builds the heap that a picture shows, in `block`, freeing from left to right.
 * Its source then refuses, and the top has too little for a block. */
static void build(const snug_strategy *strategy, unsigned settings, const char *layout) {
  open_heap(strategy, settings, RIG_ADJACENT);
  char kinds[16];
  size_t count = 0;
  for (char *at = (char *)layout; *at; at += *at == ' ') {
    kinds[count] = *at;
    block[count++] = take(strtoul(at + 1, &at, 10));
  }
  for (size_t i = 0; i < count; i++)
    if (kinds[i] == 'F')
      give(i);
  rig.limit = 0;
}

/* The engine, through first fit and through the default strategy. */

static const snug_strategy *const engines[] = {&snug_implicit_first, NULL};

TEST(a_block_splits_unless_the_rest_is_too_small) {
  for (int i = 0; i < 2; i++) {
    build(engines[i], 0, "U32 F64 U16");
    assert_heap("U32 F64 U16");
    take(24);
    assert_heap("U32 U24 F40 U16");
    take(32);
    assert_heap("U32 U24 U40 U16");
  }
}

TEST(a_freed_block_merges_with_either_neighbour_both_or_the_top) {
  for (int i = 0; i < 2; i++) {
    build(engines[i], 0, "U16 U24 U32 U40 U48 U56 U64");
    give(1);
    assert_heap("U16 F24 U32 U40 U48 U56 U64");
    give(2);
    assert_heap("U16 F56 U40 U48 U56 U64");
    give(0);
    assert_heap("F72 U40 U48 U56 U64");
    give(4);
    give(3);
    assert_heap("F160 U56 U64");
    give(6);
    give(5);
    assert_heap("");
  }
}

TEST(realloc_shrinks_and_grows_in_place) {
  for (int i = 0; i < 2; i++) {
    build(engines[i], 0, "U400 F400 U400");
    assert_ptr_equal(resize(0, 200), block[0]);
    assert_heap("U200 F600 U400");
    assert_ptr_equal(resize(0, 704), block[0]);
    assert_heap("U704 F96 U400");
    rig.limit = RIG_MEMORY;
    assert_ptr_equal(resize(2, 4000), block[2]);
    assert_heap("U704 F96 U4000");
  }
}

TEST(realloc_slides_down_when_nothing_else_fits) {
  for (int i = 0; i < 2; i++) {
    build(engines[i], 0, "F200 U400 F200 U16");
    memcpy(block[1], "moved", 6);
    assert_string_equal(resize(1, 800), "moved");
    assert_heap("U800 U16");
  }
}

TEST(the_heap_grows_by_what_is_missing) {
  for (int i = 0; i < 2; i++) {
    open_heap(engines[i], 0, RIG_ADJACENT);
    snug_heap_free(rig.heap, take(1000));
    size_t given = rig.given;
    take(1200);
    assert_int_equal(rig.given - given, 200);
  }
}

/* The strategies. */

TEST(each_strategy_makes_its_own_choice) {
  static const struct {
    const snug_strategy *strategy;
    size_t chosen;
  } cases[] = {{&snug_implicit_first, 0},
               {&snug_implicit_next, 0},
               {&snug_implicit_best, 2},
               {&snug_explicit_lifo, 6},
               {&snug_explicit_address, 0},
               {&snug_segregated, 4},
               {&snug_tree, 2},
               {NULL, 2}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    build(cases[i].strategy, 0, "F200 U16 F72 U16 F104 U16 F304 U16 F32 U16");
    assert_ptr_equal(take(64), block[cases[i].chosen]);
  }
}

static void assert_links(size_t index, const void *first, const void *second) {
  assert_ptr_equal(picture_block(block[index]).links[0], first);
  assert_ptr_equal(picture_block(block[index]).links[1], second);
}

TEST(the_walk_shows_the_links_of_lists_and_of_the_tree) {
  const char *layout = "F32 U16 F40 U16 F48 U16";
  build(&snug_explicit_lifo, 0, layout);
  assert_links(4, block[2], NULL);
  assert_links(2, block[0], block[4]);
  build(&snug_explicit_address, 0, layout);
  assert_links(0, block[2], NULL);
  assert_links(4, NULL, block[2]);
  build(&snug_tree, 0, layout);
  assert_links(2, block[0], block[4]);
  assert_links(0, NULL, NULL);
  assert_links(1, NULL, NULL);
}

/* Buddy's first block of 256 bytes, with no free block before it. */
static const char *buddies(void) {
  return strstr(picture(), "U256") + sizeof "U256";
}

TEST(buddy_halves_blocks_and_merges_only_buddies) {
  open_heap(&snug_buddy, 0, RIG_ADJACENT);
  do
    block[0] = take(16);
  while ((uintptr_t)(block[0] + 16) % 256);
  take(256);
  block[0] = take(200);
  take(256);
  give(0);
  assert_string_equal(buddies(), "F256 U256");
  for (size_t i = 0; i < 4; i++)
    block[i] = take(32);
  assert_string_equal(buddies(), "U32 U32 U32 U32 F128 U256");
  give(1);
  give(2);
  assert_string_equal(buddies(), "U32 F32 F32 U32 F128 U256");
  give(3);
  assert_string_equal(buddies(), "U32 F32 F64 F128 U256");
  assert_ptr_equal(resize(0, 100), block[0]);
  assert_string_equal(buddies(), "U128 F128 U256");
  assert_ptr_equal(resize(0, 64), block[0]);
  assert_string_equal(buddies(), "U64 F64 F128 U256");
  give(0);
  assert_string_equal(buddies(), "F256 U256");
  assert_sound();
}

/* Next fit's rover. */

/* The rover is at block[2], which is used; block[1] and block[3] are too small for it. */
static void build_with_rover(void) {
  build(&snug_implicit_next, 0, "U16 U32 F64 U40 U16");
  take(64);
  assert_heap("U16 U32 *U64 U40 U16");
}

TEST(next_fit_goes_on_from_the_rover_and_wraps) {
  build_with_rover();
  give(0);
  give(3);
  take(16);
  assert_heap("F16 U32 U64 *U16 F24 U16");
  take(24);
  take(16);
  assert_heap("*U16 U32 U64 U16 U24 U16");
}

TEST(next_fit_tries_the_top_before_it_wraps) {
  build_with_rover();
  give(1);
  give(4);
  take(16);
  assert_heap("U16 F32 U64 U40 *U16");
}

TEST(the_rover_survives_a_merge) {
  build_with_rover();
  give(3);
  give(2);
  assert_heap("U16 U32 *F104 U16");
  give(1);
  assert_heap("U16 *F136 U16");
}

TEST(the_rover_survives_a_merge_with_the_top) {
  build_with_rover();
  for (size_t i = 4; i; i--)
    give(i);
  assert_ptr_equal(resize(0, 120), block[0]);
  take(16);
  assert_heap("U120 *U16");
}

TEST(the_rover_survives_a_split) {
  build_with_rover();
  give(2);
  take(24);
  assert_heap("U16 U32 *U24 F40 U40 U16");
}

TEST(the_rover_survives_a_realloc_that_takes_its_block) {
  build_with_rover();
  give(2);
  resize(1, 64);
  assert_heap("U16 *U64 F32 U40 U16");
}

TEST(the_rover_survives_a_realloc_that_moves_its_block) {
  build_with_rover();
  give(1);
  resize(2, 96);
  assert_heap("U16 *U96 U40 U16");
}

TEST(the_rover_survives_a_deferred_merge) {
  build(&snug_implicit_next, SNUG_DEFER_COALESCING, "U32 F64 U16");
  block[1] = take(64);
  give(0);
  give(1);
  assert_heap("F32 *F64 U16");
  take(96);
  assert_heap("*U96 U16");
}

/* The settings. */

TEST(a_footer_on_used_blocks_costs_four_bytes) {
  open_heap(&snug_implicit_first, SNUG_FOOTERS_ALWAYS, RIG_BUFFER);
  assert_int_equal(snug_heap_usable_size(rig.heap, snug_heap_malloc(rig.heap, 20)), 24);
  assert_heap("U32");
  open_heap(&snug_implicit_first, 0, RIG_BUFFER);
  assert_int_equal(snug_heap_usable_size(rig.heap, snug_heap_malloc(rig.heap, 20)), 20);
  assert_heap("U24");
}

TEST(deferred_coalescing_merges_when_a_search_fails) {
  build(&snug_explicit_lifo, SNUG_DEFER_COALESCING, "F32 F32 U16 F24 F24 U16");
  take(24);
  assert_heap("F32 F32 U16 F24 U24 U16");
  take(48);
  assert_heap("U48 F16 U16 F24 U24 U16");
}

TEST(growth_by_chunk_takes_4_kib_or_the_whole_request) {
  open_heap(&snug_implicit_first, SNUG_GROW_BY_CHUNK, RIG_ADJACENT);
  size_t given = rig.given;
  take(100);
  assert_int_equal(rig.given - given, 4096);
  take(5000);
  assert_int_equal(rig.given - given, 4096 + 5000);
}

TEST(realloc_by_copy_moves_though_there_is_room) {
  build(&snug_implicit_first, SNUG_REALLOC_BY_COPY, "U32 F64 U16");
  resize(0, 48);
  assert_heap("F32 U48 F16 U16");
}

TEST(a_512_byte_buffer_serves_twelve_16_byte_blocks) {
  assert_non_null(rig_open((snug_heap_config){.alignment = 8}, RIG_BUFFER, 512, 0));
  for (int i = 0; i < 12; i++)
    assert_non_null(snug_heap_malloc(rig.heap, 16));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_block_splits_unless_the_rest_is_too_small),
      cmocka_unit_test(a_freed_block_merges_with_either_neighbour_both_or_the_top),
      cmocka_unit_test(realloc_shrinks_and_grows_in_place),
      cmocka_unit_test(realloc_slides_down_when_nothing_else_fits),
      cmocka_unit_test(the_heap_grows_by_what_is_missing),
      cmocka_unit_test(each_strategy_makes_its_own_choice),
      cmocka_unit_test(the_walk_shows_the_links_of_lists_and_of_the_tree),
      cmocka_unit_test(buddy_halves_blocks_and_merges_only_buddies),
      cmocka_unit_test(next_fit_goes_on_from_the_rover_and_wraps),
      cmocka_unit_test(next_fit_tries_the_top_before_it_wraps),
      cmocka_unit_test(the_rover_survives_a_merge),
      cmocka_unit_test(the_rover_survives_a_merge_with_the_top),
      cmocka_unit_test(the_rover_survives_a_split),
      cmocka_unit_test(the_rover_survives_a_realloc_that_takes_its_block),
      cmocka_unit_test(the_rover_survives_a_realloc_that_moves_its_block),
      cmocka_unit_test(the_rover_survives_a_deferred_merge),
      cmocka_unit_test(a_footer_on_used_blocks_costs_four_bytes),
      cmocka_unit_test(deferred_coalescing_merges_when_a_search_fails),
      cmocka_unit_test(growth_by_chunk_takes_4_kib_or_the_whole_request),
      cmocka_unit_test(realloc_by_copy_moves_though_there_is_room),
      cmocka_unit_test(a_512_byte_buffer_serves_twelve_16_byte_blocks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
