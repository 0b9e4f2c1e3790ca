/* Heaps over the system's pages. */
#include "heap/model.h"
#include "kernel.h"
#include "ledger.h"
#include "os/heap/spares.h"
#include "unit.h"

#include <errno.h>
#include <pthread.h>
#include <snug/os.h>
#include <sys/mman.h>

#define GIB (1024 * MIB)

/* Every test ends here: but for the spares, nothing stays mapped. */
static int nothing_is_left(void **state) {
  (void)state;
  bool is_bounded = kernel.mapped <= 8 * MIB;
  for (struct mapping spare; (spare = snug_spare_take(0, SIZE_MAX)).start;) {
    snug_spare_settle(spare.size);
    snug_mapping_drop(spare);
  }
  bool is_clean = is_bounded && !kernel.mapped;
  kernel = (struct kernel){0};
  return !is_clean;
}

static snug_heap *create(snug_heap_config config) {
  rig_open(config, RIG_BUFFER, 0, 0); /* for its handler and its hooks */
  rig.is_created = true;
  assert_non_null(rig.heap = snug_heap_create(&rig.config));
  return rig.heap;
}

static void finish(snug_heap *heap) {
  assert_null(snug_heap_check(heap).invariant);
  snug_heap_destroy(heap);
}

static size_t resident(const void *start, size_t size) {
  return os_resident((void *)round_down((uintptr_t)start, os_page), round_up(size, os_page));
}

TEST(a_created_heap_keeps_every_promise) {
  static const size_t alignments[] = {0, 8, 64, 4096}, limits[] = {0, 0, 150000};
  for (uint32_t seed = 0; seed < 72; seed++) {
    bool is_locked = seed % 5 == 0;
    kernel.ignores_hints = seed % 7 == 0;
    snug_heap *heap = create((snug_heap_config){
        .alignment = alignments[seed % 4],
        .strategy = seed < 2 * RIG_STRATEGIES ? rig_strategies[seed / 2].strategy : NULL,
        .settings = seed % 11 == 0 ? SNUG_CLEAR_ON_FREE : 0,
        .lock = is_locked ? rig_lock : NULL,
        .unlock = is_locked ? rig_unlock : NULL,
        .limit = limits[seed % 3]});
    const char *broken = model_run_seeded(seed, 1200);
    if (broken)
      fail_msg("seed %u: %s", (unsigned)seed, broken);
    finish(heap);
  }
}

static size_t calls_for_one_use(const snug_heap_config *config) {
  size_t before = kernel.calls;
  snug_heap *heap = snug_heap_create(config);
  snug_heap_free(heap, memset(snug_heap_malloc(heap, 100000), 1, 100000));
  snug_heap_destroy(heap);
  return kernel.calls - before;
}

TEST(one_use_takes_two_system_calls_at_most_and_the_next_takes_none) {
  assert_int_equal(calls_for_one_use(&(snug_heap_config){.settings = SNUG_CLEAR_ON_FREE}), 2);
  assert_int_equal(kernel.mapped, 0);
  assert_int_equal(calls_for_one_use(NULL), 1);
  assert_int_equal(calls_for_one_use(NULL), 0);
  snug_heap_destroy(NULL);
}

TEST(an_invalid_configuration_or_a_limit_too_low_is_refused) {
  rig_open((snug_heap_config){0}, RIG_ADJACENT, 4096, 0);
  const snug_heap_config invalid[] = {rig.config, {.alignment = 24}, {.lock = rig_lock}};
  for (size_t each = 0; each < sizeof invalid / sizeof *invalid; each++) {
    assert_null(snug_heap_create(&invalid[each]));
    assert_int_equal(errno, EINVAL);
  }
  assert_null(snug_heap_create(&(snug_heap_config){.limit = 1000}));
  assert_int_equal(errno, ENOMEM);
  finish(create((snug_heap_config){.limit = os_page}));
}

enum { BLOCKS = 20000, BLOCK = 3000 };

static char *blocks[BLOCKS];

static void fill(snug_heap *heap) {
  for (size_t each = 0; each < BLOCKS; each++)
    if ((blocks[each] = snug_heap_malloc(heap, BLOCK)))
      memset(blocks[each], (int)(1 + each % 255), BLOCK);
}

/* Keeps the last block, and one in `spacing` below it. */
static void thin_out(snug_heap *heap, size_t spacing) {
  for (size_t each = 0; each < BLOCKS; each++)
    if ((BLOCKS - 1 - each) % spacing) {
      snug_heap_free(heap, blocks[each]);
      blocks[each] = NULL;
    }
}

static void assert_blocks_hold(void) {
  for (size_t each = 0; each < BLOCKS; each++)
    for (size_t at = 0; blocks[each] && at < BLOCK; at += BLOCK / 3 - 1)
      assert_int_equal((unsigned char)blocks[each][at], 1 + each % 255);
}

TEST(it_grows_in_one_piece_with_few_system_calls) {
  snug_heap *heap = create((snug_heap_config){0});
  fill(heap);
  assert_in_range(blocks[BLOCKS - 1] - blocks[0], 0, BLOCKS * (BLOCK + 16));
  assert_in_range(kernel.calls, 1, 20);
  finish(heap);
}

TEST(trim_gives_back_the_pages_between_survivors) {
  /* The first three strategies search every block, which would take minutes. */
  for (size_t each = 3; each < RIG_STRATEGIES; each++) {
    snug_heap *heap = create((snug_heap_config){.strategy = rig_strategies[each].strategy});
    fill(heap);
    thin_out(heap, 1000);
    size_t size = snug_heap_get_stats(heap).size, before = resident(heap, size);
    size_t returned = snug_heap_trim(heap, 0);
    size_t after = resident(heap, snug_heap_get_stats(heap).size);
    /* Buddy leaves a free block of each size beside a survivor, and each has its tags. */
    assert_in_range(after, 1, (rig_strategies[each].strategy == &snug_buddy ? 500 : 70) * os_page);
    assert_in_range(returned, before - after - os_page, before - after + os_page);
    assert_int_equal(snug_heap_trim(heap, 0), 0);
    assert_blocks_hold();
    fill(heap);
    assert_blocks_hold();
    finish(heap);
  }
}

TEST(trim_keeps_what_it_is_told_to_and_unmaps_the_rest_of_the_top) {
  snug_heap *heap = create((snug_heap_config){0});
  fill(heap);
  snug_heap_reset(heap);
  assert_int_equal(snug_heap_trim(heap, SIZE_MAX), 0);
  assert_true(snug_heap_trim(heap, MIB) > 50 * MIB);
  assert_in_range(snug_heap_largest_request(heap), MIB - 32, MIB + os_page);
  assert_true(resident(heap, MIB) == MIB);
  snug_heap_trim(heap, 0);
  assert_int_equal(kernel.mapped, os_page);
  finish(heap);
}

TEST(trim_does_not_trust_an_overwritten_tag) {
  snug_heap *heap = create((snug_heap_config){0});
  fill(heap);
  ((uint32_t *)blocks[100])[-1] = (uint32_t)(blocks[200] - blocks[100]);
  snug_heap_trim(heap, 0);
  assert_blocks_hold();
  snug_heap_destroy(heap);
}

TEST(a_heap_that_cannot_grow_in_place_takes_segments_and_trim_drops_them) {
  snug_heap *heap = create((snug_heap_config){0});
  kernel.ignores_hints = true;
  fill(heap);
  assert_non_null(blocks[BLOCKS - 1]);
  assert_blocks_hold();
  thin_out(heap, BLOCKS);
  snug_heap_trim(heap, 0);
  assert_blocks_hold();
  snug_heap_free(heap, blocks[BLOCKS - 1]);
  snug_heap_trim(heap, 0);
  assert_int_equal(kernel.mapped, os_page);
  assert_int_equal(snug_heap_get_stats(heap).frees, BLOCKS);
  finish(heap);
}

TEST(a_heap_grows_past_4_gib) {
  snug_heap *heap = create((snug_heap_config){0});
  enum { COUNT = 300 };
  for (size_t each = 0; each < COUNT; each++)
    if (!(blocks[each] = snug_heap_malloc(heap, 16 * MIB))) {
      snug_heap_destroy(heap);
      skip();
    }
  for (size_t each = 0; each < COUNT; each += 2)
    snug_heap_free(heap, blocks[each]);
  assert_int_equal(snug_heap_get_stats(heap).used / (16 * MIB), COUNT / 2);
  finish(heap);
}

static bool count_used(void *bytes, const snug_block *block) {
  *(size_t *)bytes += block->kind == SNUG_BLOCK_USED ? block->size : 0;
  return true;
}

TEST(a_block_over_4_gib_is_untouched_counted_and_unmapped_when_freed) {
  snug_heap *heap = create((snug_heap_config){0});
  char *block = snug_heap_calloc(heap, 5, GIB);
  if (!block) {
    snug_heap_destroy(heap);
    skip();
    return;
  }
  assert_in_range(resident(block, 5 * GIB), 0, 2 * MIB);
  assert_int_equal(block[5 * GIB - 1], 0);
  assert_in_range(snug_heap_usable_size(heap, block), 5 * GIB, 5 * GIB + os_page);
  size_t walked = 0;
  snug_heap_walk(heap, count_used, &walked);
  snug_heap_stats stats = snug_heap_get_stats(heap);
  assert_true(stats.used == walked && stats.peak == walked && stats.free < MIB);
  assert_null(snug_heap_check(heap).invariant);

  snug_heap_free(heap, block);
  assert_in_range(kernel.mapped, 0, MIB);
  assert_int_equal(snug_heap_get_stats(heap).peak, walked);
  snug_heap_free(heap, block);
  assert_int_equal(rig.misuses, 1);
  finish(heap);
}

TEST(a_block_is_direct_from_32_mib_on_however_little_the_top_lacks) {
  for (size_t size = 32 * MIB - 32; size <= 32 * MIB + 32; size++) {
    snug_heap *heap = create((snug_heap_config){0});
    snug_heap_free(heap, snug_heap_malloc(heap, 20 * MIB));
    char *block = snug_heap_malloc(heap, size);
    assert_true(snug_heap_usable_size(heap, block) >= size);
    snug_heap_free(heap, block);
    assert_true(size < 32 * MIB || kernel.mapped < size);
    finish(heap);
  }
}

TEST(absurd_sizes_give_null) {
  snug_heap *heap = create((snug_heap_config){0});
  char *small = snug_heap_malloc(heap, 100), *large = snug_heap_malloc(heap, 64 * MIB);
  const size_t sizes[] = {SIZE_MAX, SIZE_MAX - 4096, (size_t)PTRDIFF_MAX + 1, PTRDIFF_MAX};
  for (size_t each = 0; each < sizeof sizes / sizeof *sizes; each++) {
    assert_null(snug_heap_malloc(heap, sizes[each]));
    assert_null(snug_heap_calloc(heap, 2, sizes[each]));
    assert_null(snug_heap_aligned_alloc(heap, GIB, sizes[each]));
    assert_null(snug_heap_realloc(heap, small, sizes[each]));
    assert_null(snug_heap_realloc(heap, large, sizes[each]));
  }
  assert_int_equal(snug_heap_get_stats(heap).failures, 20);
  finish(heap);
}

TEST(realloc_takes_a_block_into_a_mapping_and_out_again_and_grows_it_uncopied) {
  snug_heap *heap = create((snug_heap_config){.on_alloc = rig_hook});
  char *block = memcpy(snug_heap_malloc(heap, 100), "kept", 5);
  for (size_t size = 64 * MIB; size <= GIB; size *= 2) {
    block = snug_heap_realloc(heap, block, size);
    assert_true(rig.event.pointer == block && rig.event.size == size);
    block[size - 1] = 1;
  }
  assert_in_range(resident(block, GIB), 0, 16 * MIB);
  block = snug_heap_realloc(heap, block, 40 * MIB);
  assert_in_range(kernel.mapped, 40 * MIB, 41 * MIB);
  assert_string_equal(snug_heap_realloc(heap, block, 100), "kept");
  assert_in_range(snug_heap_get_stats(heap).used, 100, 128);
  finish(heap);
}

TEST(large_blocks_have_any_alignment_and_go_with_a_reset) {
  snug_heap *heap = create((snug_heap_config){.alignment = 256});
  for (size_t alignment = 1; alignment <= GIB; alignment *= 8) {
    char *block = snug_heap_aligned_alloc(heap, alignment, 33 * MIB);
    assert_int_equal((uintptr_t)memcpy(block, "kept", 5) % at_least(alignment, 256), 0);
    block = snug_heap_aligned_realloc(heap, block, alignment, 35 * MIB);
    assert_int_equal((uintptr_t)block % at_least(alignment, 256), 0);
    assert_string_equal(block, "kept");
    block[35 * MIB - 1] = 1;
  }
  snug_heap_reset(heap);
  assert_int_equal(snug_heap_get_stats(heap).used, 0);
  assert_in_range(kernel.mapped, 0, MIB);
  finish(heap);
}

TEST(the_limit_holds_and_can_be_used_by_blocks_of_any_size) {
  snug_heap *heap = create((snug_heap_config){.limit = 50 * MIB});
  fill(heap);
  assert_int_equal(kernel.mapped, 50 * MIB);
  assert_true(snug_heap_get_stats(heap).used > 50 * MIB - 2 * BLOCK);
  snug_heap_reset(heap);
  assert_null(snug_heap_malloc(heap, 50 * MIB));

  assert_non_null(snug_heap_malloc(heap, 10 * MIB));
  snug_heap_reset(heap);
  char *large = snug_heap_malloc(heap, 49 * MIB);
  assert_non_null(large);
  assert_null(snug_heap_realloc(heap, large, 51 * MIB));
  assert_null(snug_heap_malloc(heap, MIB));
  /* There is no room to move it, so it shrinks where it is. */
  assert_ptr_equal(snug_heap_realloc(heap, large, 20 * MIB), large);
  assert_non_null(snug_heap_malloc(heap, 29 * MIB));
  assert_in_range(kernel.mapped, 0, 50 * MIB);
  finish(heap);
}

TEST(spares_on_loan_count_against_the_allowance) {
  snug_heap *small[20];
  for (size_t each = 0; each < 20; each++) {
    snug_heap *large = snug_heap_create(NULL);
    assert_non_null(snug_heap_malloc(large, 5 * MIB));
    snug_heap_destroy(large);
    small[each] = snug_heap_create(NULL);
  }
  assert_in_range(kernel.mapped, 0, 8 * MIB + 20 * (256 * KIB));
  for (size_t each = 0; each < 20; each++)
    snug_heap_destroy(small[each]);
}

TEST(a_region_of_the_callers_is_used_but_never_purged_or_unmapped) {
  static char region[1 << 20];
  snug_heap *heap = create((snug_heap_config){0});
  assert_true(snug_heap_add_region(heap, memset(region, 1, sizeof region), sizeof region));
  char *block = snug_heap_malloc(heap, 1000);
  assert_in_range(block - region, 0, sizeof region);
  snug_heap_free(heap, block);
  snug_heap_trim(heap, 0);
  finish(heap);
  assert_int_equal(region[sizeof region / 2], 1);
}

TEST(a_system_call_may_fail_at_any_point) {
  for (size_t first = 0, calls = 1; first < calls; first++)
    for (size_t count = 1; count <= 1000; count *= 10) {
      kernel.fail_from = first;
      kernel.fail_to = first + count;
      snug_heap *heap = snug_heap_create(NULL);
      if (heap) {
        char *kept = memcpy(snug_heap_malloc(heap, 10), "kept", 5);
        char *medium = snug_heap_malloc(heap, 3 * MIB), *large = snug_heap_malloc(heap, 40 * MIB);
        large = snug_heap_realloc(heap, large, 80 * MIB);
        assert_true(snug_heap_malloc(heap, MIB) || count > 1);
        snug_heap_free(heap, medium);
        snug_heap_trim(heap, 0);
        snug_heap_realloc(heap, large, 100);
        assert_string_equal(kept, "kept");
        finish(heap);
      }
      calls = at_least(calls, heap ? at_most(kernel.calls, 30) : 2);
      assert_int_equal(nothing_is_left(NULL), 0);
    }
}

static void *use_many_heaps(void *seed) {
  bool holds = true;
  for (uint32_t round = 0; holds && round < 300; round++) {
    snug_heap *heap = snug_heap_create(NULL);
    struct ledger *ledger = ledger_make(heap, round + (uint32_t)(uintptr_t)seed);
    snug_heap_malloc(heap, round % 7 * (100 * KIB));
    ledger_churn(heap, ledger, 300);
    holds = ledger_holds(heap, ledger) && !snug_heap_check(heap).invariant;
    snug_heap_destroy(heap);
  }
  return holds ? NULL : &kernel;
}

TEST(threads_create_and_destroy_heaps_at_once) {
  pthread_t threads[4];
  for (uintptr_t each = 0; each < 4; each++)
    assert_int_equal(pthread_create(&threads[each], NULL, use_many_heaps, (void *)each), 0);
  for (size_t each = 0; each < 4; each++) {
    void *failure;
    pthread_join(threads[each], &failure);
    assert_null(failure);
  }
}

TEST(more_heaps_can_exist_than_a_process_may_have_mappings) {
  enum { HEAPS = 70000 };
  static snug_heap *heaps[HEAPS];
  for (size_t each = 0; each < HEAPS; each++)
    assert_non_null(heaps[each] = snug_heap_create(&(snug_heap_config){.limit = os_page}));
  for (size_t each = 0; each < HEAPS; each++)
    snug_heap_destroy(heaps[each]);
}

#define CHECKED(test) cmocka_unit_test_teardown(test, nothing_is_left)

int main(void) {
  os_find_page_size();
  const struct CMUnitTest tests[] = {
      CHECKED(a_created_heap_keeps_every_promise),
      CHECKED(one_use_takes_two_system_calls_at_most_and_the_next_takes_none),
      CHECKED(an_invalid_configuration_or_a_limit_too_low_is_refused),
      CHECKED(it_grows_in_one_piece_with_few_system_calls),
      CHECKED(trim_gives_back_the_pages_between_survivors),
      CHECKED(trim_keeps_what_it_is_told_to_and_unmaps_the_rest_of_the_top),
      CHECKED(trim_does_not_trust_an_overwritten_tag),
      CHECKED(a_heap_that_cannot_grow_in_place_takes_segments_and_trim_drops_them),
      CHECKED(a_heap_grows_past_4_gib),
      CHECKED(a_block_over_4_gib_is_untouched_counted_and_unmapped_when_freed),
      CHECKED(a_block_is_direct_from_32_mib_on_however_little_the_top_lacks),
      CHECKED(absurd_sizes_give_null),
      CHECKED(realloc_takes_a_block_into_a_mapping_and_out_again_and_grows_it_uncopied),
      CHECKED(large_blocks_have_any_alignment_and_go_with_a_reset),
      CHECKED(the_limit_holds_and_can_be_used_by_blocks_of_any_size),
      CHECKED(spares_on_loan_count_against_the_allowance),
      CHECKED(a_region_of_the_callers_is_used_but_never_purged_or_unmapped),
      CHECKED(a_system_call_may_fail_at_any_point),
      CHECKED(threads_create_and_destroy_heaps_at_once),
      CHECKED(more_heaps_can_exist_than_a_process_may_have_mappings),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
