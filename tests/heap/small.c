/* What is special to the small build. It is compiled with SNUG_CHECKED, for each width of tag. */
#include "picture.h"

#include "heap/default/small_bins.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static snug_heap *open_heap(size_t alignment, size_t size) {
  assert_non_null(rig_open((snug_heap_config){.alignment = alignment}, RIG_BUFFER, size, 0));
  return rig.heap;
}

/* Sizes here are those of blocks, with their tags. */
static void *take(size_t size) {
  return snug_heap_malloc(rig.heap, size - TAG_BYTES);
}

TEST(a_block_is_its_payload_and_a_tag_rounded_up_to_4) {
  open_heap(4, 1024);
  for (size_t size = 0; size <= 18; size += 6)
    snug_heap_malloc(rig.heap, size);
  assert_heap(TAG_BYTES == 2 ? "U8 U8 U16 U20" : "U16 U16 U16 U24");
}

TEST(the_lists_are_in_order_of_size) {
  for (uint32_t size = MIN_BLOCK; size < SNUG_HEAP_MAX_REQUEST; size += 4 + size / 64 / 4 * 4) {
    assert_in_range(small_bin_of(size + 4) - small_bin_of(size), 0, 1);
    assert_true(small_bin_of(size) < SMALL_BINS);
  }
}

TEST(a_search_passes_only_a_few_blocks_that_are_too_small) {
  for (size_t misfits = SMALL_CANDIDATES - 1; misfits <= SMALL_CANDIDATES; misfits++) {
    open_heap(8, 4096);
    void *holes[SMALL_CANDIDATES + 2];
    for (size_t i = 0; i < misfits + 2; i++) {
      holes[i] = take(i == 0 ? 512 : i == 1 ? 280 : 256);
      take(16);
    }
    for (size_t i = 0; i < misfits + 2; i++)
      snug_heap_free(rig.heap, holes[i]);
    assert_ptr_equal(take(272), holes[misfits < SMALL_CANDIDATES]);
  }
}

TEST(a_region_is_no_larger_than_its_tags_can_span) {
  static uint64_t memory[(1 << 13) + 1];
  static const snug_heap_config tree = {.strategy = &snug_tree};
  bool fits = TAG_BYTES == 4;
  assert_int_equal(snug_heap_init(memory, sizeof memory, NULL) != NULL, fits);
  assert_int_equal(snug_heap_init(memory, sizeof memory, &tree) != NULL, fits);
  assert_int_equal(snug_heap_add_region(open_heap(8, 1024), memory, sizeof memory), fits);
  assert_non_null(snug_heap_malloc(snug_heap_init(memory, 1 << 16, NULL), 65000));
}

TEST(a_plain_heap_takes_further_regions_at_its_own_alignment) {
  static uint64_t first[128], second[1024];
  static const snug_heap_config config = {.alignment = 4};
  rig.heap = snug_heap_init(first, sizeof first, &config);
  void *block = snug_heap_malloc(rig.heap, 100);
  assert_null(snug_heap_realloc(rig.heap, block, 4000));
  assert_true(snug_heap_add_region(rig.heap, second, sizeof second));
  block = snug_heap_realloc(rig.heap, block, 4000);
  assert_int_equal(picture_block(block).size, 4004);
  assert_in_range((uintptr_t)block - (uintptr_t)second, 0, sizeof second);
  snug_heap_free(rig.heap, block);
  assert_int_equal(snug_heap_get_stats(rig.heap).used, 0);
  assert_sound();
}

TEST(the_checker_sees_faults_in_the_bins) {
  open_heap(8, 4096);
  small_bins_of(&rig.heap->segment)->filled = 1 << 5;
  assert_string_equal(snug_heap_check(rig.heap).invariant,
                      "the bitmap marks the bins that have blocks");
  open_heap(8, 4096);
  void *block = take(64);
  take(16);
  snug_heap_free(rig.heap, block);
  uint32_t offset = (uint32_t)segment_offset(&rig.heap->segment, block);
  small_bins_remove(&rig.heap->segment, offset);
  assert_string_equal(snug_heap_check(rig.heap).invariant, "every free block is in the index");
  small_bins_add(&rig.heap->segment, offset, 32);
  assert_string_equal(snug_heap_check(rig.heap).invariant,
                      "a list holds only free blocks of its sizes");
}

/* Allocates a freed block again, whose link back may have been written to. */
static bool reuse_traps(bool overwrite) {
  pid_t child = fork();
  if (!child) {
    signal(SIGILL, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    open_heap(8, 4096);
    word *block = take(64);
    take(16);
    snug_heap_free(rig.heap, block);
    block[1] = overwrite ? 2048 : block[1];
    _exit(!take(64));
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFSIGNALED(status) || status == 0);
  return WIFSIGNALED(status);
}

TEST(an_assertion_stops_at_a_link_that_was_overwritten) {
  assert_false(reuse_traps(false));
  assert_true(reuse_traps(true));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_block_is_its_payload_and_a_tag_rounded_up_to_4),
      cmocka_unit_test(the_lists_are_in_order_of_size),
      cmocka_unit_test(a_search_passes_only_a_few_blocks_that_are_too_small),
      cmocka_unit_test(a_region_is_no_larger_than_its_tags_can_span),
      cmocka_unit_test(a_plain_heap_takes_further_regions_at_its_own_alignment),
      cmocka_unit_test(the_checker_sees_faults_in_the_bins),
      cmocka_unit_test(an_assertion_stops_at_a_link_that_was_overwritten),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
