/* The checker, shown a fault for each of its invariants. */
#include "picture.h"

#include "heap/default/state.h"
#include "heap/fit/explicit.h"

static struct segment *segment;
static uint32_t block[8];

/* U64 F32 U32 F64 U32 F128 U32 U32 */
static void build(const snug_strategy *strategy, unsigned settings) {
  static const size_t sizes[] = {64, 32, 32, 64, 32, 128, 32, 32};
  snug_heap_config config = {.alignment = 8, .strategy = strategy, .settings = settings};
  segment = &rig_open(config, RIG_ADJACENT, RIG_MEMORY, 0)->segment;
  for (size_t i = 0; i < 8; i++)
    block[i] = (uint32_t)segment_offset(segment, snug_heap_malloc(rig.heap, sizes[i] - 8));
  for (size_t i = 1; i < 6; i += 2)
    snug_heap_free(rig.heap, segment_at(segment, block[i]));
  assert_sound();
}

static void assert_fault(const char *words, uint32_t where) {
  snug_heap_fault fault = snug_heap_check(rig.heap);
  assert_non_null(fault.invariant);
  if (!strstr(fault.invariant, words))
    fail_msg("expected \"%s\", not \"%s\"", words, fault.invariant);
  assert_int_equal(segment_offset(segment, fault.where), where);
}

/* Frees a block as a careless free would: only its tags change. */
static void mark_free(uint32_t offset) {
  uint32_t size = block_size(segment, offset);
  block_set_free(segment, offset, size, block_follows_used(segment, offset));
  block_set_follows_used(segment, offset + size, false);
}

TEST(faults_in_the_tags) {
  static const uint32_t bad_sizes[] = {0, 8, 1 << 20, UINT32_MAX - 7};
  for (size_t i = 0; i < sizeof bad_sizes / sizeof *bad_sizes; i++) {
    build(NULL, 0);
    block_set_used(segment, block[2], bad_sizes[i], false);
    assert_fault("a block's size", block[2]);
  }
  build(NULL, 0);
  block_set_follows_used(segment, block[2], true);
  assert_fault("the block before it is used", block[2]);
  build(NULL, 0);
  *block_footer_before(segment, block[2]) += 8;
  assert_fault("a footer repeats", block[1]);
  build(&snug_implicit_first, SNUG_FOOTERS_ALWAYS);
  *block_footer_before(segment, block[1]) = 0;
  assert_fault("a footer repeats", block[0]);
  build(NULL, 0);
  mark_free(block[2]);
  assert_fault("no two free blocks touch", block[2]);
  build(NULL, 0);
  mark_free(block[7]);
  assert_fault("the last block is used", block[7]);
}

TEST(faults_in_the_control_block) {
  build(NULL, 0);
  segment->top = segment->end + 8;
  assert_fault("between the control block and the end", 0);
  build(&snug_tree, 0);
  rig.heap->used += 8;
  assert_fault("the statistics", 0);
  build(NULL, 0);
  rig.heap->overhead += 8;
  assert_fault("the count of overhead", 0);
  build(NULL, 0);
  full_of(segment)->bins.newest_size += 8;
  assert_fault("the newest free block's size", 0);
  build(NULL, 0);
  full_of(segment)->bins.ceiling = block_size(segment, block[3]) - 1;
  assert_fault("of its sizes", block[3]);
}

TEST(faults_in_the_default_strategys_state) {
  build(NULL, 0);
  full_of(segment)->bins.heads += 4;
  assert_fault("the table has the shape", 0);
  build(NULL, 0);
  full_of(segment)->mapped = GRANULE;
  assert_fault("its reach is on record", 0);

  build(NULL, 0);
  for (size_t i = 0; i < 200; i++)
    snug_heap_malloc(rig.heap, 16);
  uint32_t zeros = (uint32_t)segment_offset(segment, snug_heap_calloc(rig.heap, 1, 1000));
  *slab_table(segment) = (struct slab_table){slab_table(segment)->slabs, zeros, 100};
  assert_fault("the next map repeats", zeros);
}

TEST(a_fault_in_a_later_region) {
  build(NULL, 0);
  rig.limit = 0;
  snug_heap_add_region(rig.heap, rig_region(4096), 4096);
  char *pointer = snug_heap_malloc(rig.heap, 1000);
  memset(pointer - TAG_BYTES, 0, TAG_BYTES);
  assert_ptr_equal(snug_heap_check(rig.heap).where, pointer);
}

TEST(faults_in_a_list) {
  build(&snug_explicit_lifo, 0);
  list_write(segment, block[1], block[5]);
  assert_fault("links agree", block[1]);
  build(&snug_explicit_lifo, 0);
  list_write(segment, block[3], UINT32_MAX - 7);
  assert_fault("links agree", block[3]);
  build(&snug_explicit_lifo, 0);
  list_insert(segment, block[3], block[0]);
  assert_fault("only free blocks", block[0]);
  build(&snug_explicit_lifo, 0);
  list_remove(segment, block[3]);
  assert_fault("every free block is in the index", STRATEGY_STATE);
  build(NULL, 0);
  list_insert(segment, block[3], block[0]);
  assert_fault("only free blocks", block[0]);
  build(NULL, 0);
  list_remove(segment, block[3]);
  assert_fault("every free block is in the index", STRATEGY_STATE);
  build(&snug_explicit_address, 0);
  list_remove(segment, block[1]);
  list_insert(segment, block[5], block[1]);
  assert_fault("address order", block[5]);
  build(&snug_segregated, 0);
  list_remove(segment, block[1]);
  list_insert(segment, block[3], block[1]);
  assert_fault("of its sizes", block[1]);
}

TEST(a_rover_inside_a_block) {
  build(&snug_implicit_next, 0);
  *segment_word(segment, STRATEGY_STATE) = 16;
  assert_fault("the rover", STRATEGY_STATE);
}

/* The root is block[3], over block[1] and block[5]; a link's low bits are a height. */
TEST(faults_in_the_tree) {
  build(&snug_tree, 0);
  segment_word(segment, block[1])[0] = block[0];
  assert_fault("lead down to free blocks", block[1]);
  build(&snug_tree, 0);
  segment_word(segment, block[1])[0] = block[1];
  assert_fault("lead down to free blocks", block[1]);
  build(&snug_tree, 0);
  segment_word(segment, block[3])[0] = block[5];
  assert_fault("ordered", block[3]);
  build(&snug_tree, 0);
  segment_word(segment, block[3])[1]++;
  assert_fault("height", block[3]);
  build(&snug_tree, 0);
  *segment_word(segment, STRATEGY_STATE) = block[1];
  segment_word(segment, block[1])[1] = block[3] + 3;
  segment_word(segment, block[3])[0] = 0;
  assert_fault("balanced", block[1]);
  build(&snug_tree, 0);
  segment_word(segment, block[3])[0] = 0;
  assert_fault("every free block is in the index", STRATEGY_STATE);
}

TEST(faults_among_buddies) {
  for (int fault = 0; fault < 2; fault++) {
    build(&snug_buddy, 0);
    uint32_t lower = (uint32_t)segment_offset(segment, snug_heap_malloc(rig.heap, 1000));
    snug_heap_malloc(rig.heap, 1000);
    block_set_used(segment, lower, fault ? 512 : 496, block_follows_used(segment, lower));
    block_set_used(segment, lower + block_size(segment, lower), fault ? 512 : 528, true);
    if (fault) {
      mark_free(lower);
      mark_free(lower + 512);
    }
    assert_fault(fault ? "no two buddies" : "power of two", lower);
  }
}

/* The default strategy's tables and slabs are damaged a byte at a time, wherever they are. */

static const char *const default_invariants[] = {
    "the bitmap",          "a free list's links",  "leads to a descriptor", "descriptor fits",
    "has a used slot",     "over a slab leads",    "a list of slabs",       "a class lists only",
    "on its class's list", "the counts of blocks", "only over slabs",       "the next map is",
};

enum { DEFAULT_INVARIANTS = sizeof default_invariants / sizeof *default_invariants };

static void damage(unsigned char *byte, bool *reported) {
  unsigned char saved = *byte;
  const unsigned char values[] = {0, 0xff, saved ^ 1, saved ^ 8, saved ^ 0x40};
  for (size_t value = 0; value < sizeof values; value++) {
    *byte = values[value];
    const char *invariant = snug_heap_check(rig.heap).invariant;
    for (size_t i = 0; invariant && i < DEFAULT_INVARIANTS; i++)
      reported[i] |= strstr(invariant, default_invariants[i]) != NULL;
  }
  *byte = saved;
}

static bool damage_bookkeeping(void *reported, const snug_block *each) {
  size_t bytes = each->kind == SNUG_BLOCK_SLAB || each->kind == SNUG_BLOCK_OVERHEAD ? each->size
                 : each->kind == SNUG_BLOCK_FREE ? TAG_BYTES + LINK_BYTES
                                                 : 0;
  for (size_t i = 0; each->start != segment && i < bytes && i < each->size; i++)
    damage((unsigned char *)each->start + i, reported);
  return true;
}

TEST(faults_in_the_default_strategy) {
  static void *pointers[400];
  build(NULL, 0);
  for (size_t i = 0; i < 400; i++)
    pointers[i] = snug_heap_malloc(rig.heap, i % 40 ? 16 : 200);
  /* Some slabs stay full. */
  for (size_t i = 0; i < 400; i += i < 200 ? 20 : 100)
    snug_heap_free(rig.heap, pointers[i]);
  bool reported[DEFAULT_INVARIANTS] = {false};
  snug_heap_walk(rig.heap, damage_bookkeeping, reported);
  assert_sound();
  for (size_t i = 0; i < DEFAULT_INVARIANTS; i++)
    if (!reported[i])
      fail_msg("no damage was reported as \"%s\"", default_invariants[i]);
}

TEST(the_checker_ends_whatever_overwrote_the_blocks) {
  uint32_t seed = 1;
  for (int round = 0; round < 9000; round++) {
    build(rig_strategies[round % RIG_STRATEGIES].strategy, 0);
    for (int left = round % 5 + 1; left; left--) {
      seed = seed * 1664525 + 1013904223;
      uint32_t at = block[seed >> 29] - 8 + (seed >> 27 & 3) * 4;
      if (at >= segment->first - TAG_BYTES)
        *segment_word(segment, at) =
            seed & 1 << 20 ? block[seed >> 24 & 7] : seed >> (seed >> 8 & 31);
    }
    snug_heap_fault fault = snug_heap_check(rig.heap);
    assert_true(!fault.invariant || rig_gave(fault.where, 1));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(faults_in_the_tags),
      cmocka_unit_test(faults_in_the_control_block),
      cmocka_unit_test(faults_in_the_default_strategys_state),
      cmocka_unit_test(a_fault_in_a_later_region),
      cmocka_unit_test(faults_in_a_list),
      cmocka_unit_test(a_rover_inside_a_block),
      cmocka_unit_test(faults_in_the_tree),
      cmocka_unit_test(faults_among_buddies),
      cmocka_unit_test(faults_in_the_default_strategy),
      cmocka_unit_test(the_checker_ends_whatever_overwrote_the_blocks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
