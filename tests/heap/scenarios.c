/* What heap.h promises, case by case, under every strategy. */
#include "picture.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = RIG_TAG == 2 ? 1 << 15 : 1 << 16, MAX_BLOCKS = SIZE / 8 };

static snug_heap_config base; /* the strategy under test */
static void *blocks[MAX_BLOCKS];

static snug_heap *open_heap(enum rig_source source) {
  assert_non_null(rig_open(base, source, SIZE, 0));
  return rig.heap;
}

/* Allocates into `blocks` until that fails, and returns how many there are. */
static size_t fill(size_t size) {
  size_t count = 0;
  while ((blocks[count] = snug_heap_malloc(rig.heap, size)))
    memset(blocks[count++], 0xff, size);
  assert_sound();
  return count;
}

/* Every other block first, so that the rest merge both ways. */
static void drain(size_t count) {
  for (size_t start = 0; start < 2; start++)
    for (size_t i = start; i < count; i += 2)
      snug_heap_free(rig.heap, blocks[i]);
  assert_sound();
}

TEST(sizes_near_the_maximum_give_null) {
  snug_heap *heap = open_heap(RIG_ADJACENT);
  char *block = memcpy(snug_heap_malloc(heap, 6), "whole", 6);
  const size_t limits[] = {SIZE_MAX, SIZE_MAX / 2 + 40, UINT32_MAX, SNUG_HEAP_MAX_REQUEST + 40};
  for (size_t i = 0; i < 4 * 80; i++) {
    size_t size = limits[i % 4] - i / 4;
    assert_null(snug_heap_malloc(heap, size));
    assert_null(snug_heap_calloc(heap, 1, size));
    assert_null(snug_heap_calloc(heap, size, size));
    assert_null(snug_heap_aligned_alloc(heap, (size_t)1 << 30, size));
    assert_null(snug_heap_realloc(heap, block, size));
    assert_null(snug_heap_aligned_realloc(heap, block, 4096, size));
  }
  assert_null(snug_heap_calloc(heap, SIZE_MAX / 2 + 2, 2));
  assert_int_equal(snug_heap_get_stats(heap).failures, 6 * 4 * 80 + 1);
  assert_string_equal(block, "whole");
  assert_non_null(snug_heap_malloc(heap, SIZE / 8));
  assert_sound();
}

TEST(impossible_alignments_give_null) {
  snug_heap *heap = open_heap(RIG_BUFFER);
  const size_t alignments[] = {0, 3, 24, SIZE_MAX, SIZE_MAX / 2 + 1};
  void *block = snug_heap_malloc(heap, 8);
  for (size_t i = 0; i < sizeof alignments / sizeof *alignments; i++) {
    assert_null(snug_heap_aligned_alloc(heap, alignments[i], 8));
    assert_null(snug_heap_aligned_realloc(heap, block, alignments[i], 8));
  }
  assert_sound();
}

TEST(invalid_configurations_are_refused) {
  snug_heap_config configs[] = {base, base, base, base, base, base};
  configs[0].alignment = 2;
  configs[1].alignment = 24;
  configs[2].alignment = 2 * SNUG_HEAP_MAX_ALIGNMENT;
  configs[3].lock = rig_lock;
  configs[4].unlock = rig_unlock;
  configs[5].settings = base.strategy ? SNUG_NO_SLABS : SNUG_FOOTERS_ALWAYS;
  for (size_t i = 0; i < sizeof configs / sizeof *configs; i++)
    assert_null(rig_open(configs[i], RIG_BUFFER, SIZE, 0));
  assert_null(snug_heap_init(NULL, SIZE, &base));
  assert_null(rig_open(base, RIG_ADJACENT, 0, 0));
}

TEST(every_buffer_works_or_is_refused) {
  for (size_t size = 0; size < 1100; size++) {
    if (rig_open(base, RIG_BUFFER, size, size % 17)) {
      size_t count = fill(1);
      assert_true(count > 0);
      drain(count);
    }
    assert_true(rig.heap || size < 400);
    assert_true(rig_guards_hold());
  }
}

TEST(the_largest_alignment_holds_for_every_block) {
  snug_heap_config config = base;
  config.alignment = SNUG_HEAP_MAX_ALIGNMENT;
  assert_non_null(rig_open(config, RIG_BUFFER, SIZE, 100));
  size_t count = fill(1);
  assert_true(count >= SIZE / SNUG_HEAP_MAX_ALIGNMENT - 3);
  for (size_t i = 0; i < count; i++)
    assert_int_equal((uintptr_t)blocks[i] % SNUG_HEAP_MAX_ALIGNMENT, 0);
}

TEST(null_and_zero_have_their_meanings) {
  snug_heap *heap = open_heap(RIG_BUFFER);
  void *empty = snug_heap_malloc(heap, 0), *other = snug_heap_realloc(heap, NULL, 0);
  assert_true(empty && other && empty != other);
  snug_heap_free(heap, NULL);
  assert_int_equal(snug_heap_usable_size(heap, NULL), 0);
  assert_null(snug_heap_realloc(heap, empty, 0));
  assert_null(snug_heap_aligned_realloc(heap, other, 64, 0));
  snug_heap_stats stats = snug_heap_get_stats(heap);
  assert_int_equal(stats.used + stats.failures + rig.misuses, 0);
}

TEST(a_full_heap_gives_a_freed_block_again) {
  for (size_t size = 8; size < 5000; size += size / 2) {
    snug_heap *heap = open_heap(RIG_BUFFER);
    size_t count = fill(size);
    for (size_t i = 0; i < count; i += count / 7 + 1) {
      snug_heap_free(heap, blocks[i]);
      assert_non_null(snug_heap_malloc(heap, size));
    }
  }
}

TEST(the_largest_request_succeeds_and_no_more) {
  snug_heap *heap = open_heap(RIG_BUFFER);
  size_t count = fill(24);
  for (size_t i = 0; i < count; i++)
    if (i * i % 11 > 2)
      snug_heap_free(heap, blocks[i]);
  for (size_t largest; (largest = snug_heap_largest_request(heap));) {
    assert_null(snug_heap_malloc(heap, largest + 1));
    assert_non_null(snug_heap_malloc(heap, largest));
  }
  assert_null(snug_heap_malloc(heap, 0));
}

TEST(freeing_everything_leaves_one_block) {
  for (enum rig_source source = RIG_BUFFER; source <= RIG_ADJACENT; source++) {
    size_t overhead = snug_heap_get_stats(open_heap(source)).overhead;
    for (size_t size = 16; size < 1000; size *= 3) {
      drain(fill(size));
      assert_int_equal(picture_count(SNUG_BLOCK_FREE), 1);
      assert_int_equal(picture_count(SNUG_BLOCK_SLAB), 0);
      assert_int_equal(snug_heap_get_stats(rig.heap).overhead, overhead);
    }
  }
}

TEST(memory_that_small_blocks_held_serves_a_large_one) {
  snug_heap *heap = open_heap(RIG_BUFFER);
  drain(fill(16) - 1);
  assert_non_null(snug_heap_malloc(heap, SIZE / 5));
}

TEST(aligned_realloc_keeps_the_alignment) {
  snug_heap *heap = open_heap(RIG_BUFFER);
  char *block = memcpy(snug_heap_aligned_alloc(heap, 512, 5), "kept", 5);
  for (size_t size = 10; size < 4000; size += size / 3) {
    assert_non_null(snug_heap_malloc(heap, size / 2));
    block = snug_heap_aligned_realloc(heap, block, 512, size);
    assert_int_equal((uintptr_t)block % 512, 0);
    assert_string_equal(block, "kept");
  }
}

TEST(a_source_that_refuses_is_asked_again) {
  snug_heap *heap = open_heap(RIG_ADJACENT);
  char *block = memcpy(snug_heap_malloc(heap, 6), "whole", 6);
  rig.limit = 0;
  assert_null(snug_heap_malloc(heap, 1000));
  assert_null(snug_heap_realloc(heap, block, 1000));
  assert_sound();
  rig.limit = SIZE;
  assert_string_equal(snug_heap_realloc(heap, block, 1000), "whole");
}

TEST(every_kind_of_source_is_put_to_use) {
  for (enum rig_source source = RIG_BUFFER; source < RIG_SOURCES; source++) {
    if (source == RIG_FICKLE)
      continue;
    open_heap(source);
    size_t count = fill(240);
    assert_true(count * 240 > SIZE * 3 / 4);
    drain(count);
    assert_true(rig_guards_hold());
  }
}

TEST(a_buffer_is_used_before_its_source_and_never_extended) {
  snug_heap *heap = open_heap(RIG_BUFFER_AND_SOURCE);
  size_t largest = snug_heap_largest_request(heap);
  void *block = snug_heap_malloc(heap, largest);
  assert_int_equal(rig.grow_calls, 0);
  assert_ptr_not_equal(snug_heap_realloc(heap, block, SIZE / 4 - 8), block);
  assert_true(rig.grow_calls > 0);
  assert_sound();
}

TEST(added_regions_serve_the_one_heap) {
  snug_heap *heap = open_heap(RIG_BUFFER);
  size_t count = fill(1000);
  assert_false(snug_heap_add_region(heap, rig_region(40), 40));
  assert_false(snug_heap_add_region(heap, NULL, SIZE));
  assert_true(snug_heap_add_region(heap, rig_region(SIZE), SIZE));
  void *block = snug_heap_realloc(heap, blocks[0], 5000);
  assert_true(rig_gave(block, 5000) && (char *)block > (char *)heap + SIZE);
  blocks[0] = block;
  drain(count);
  assert_int_equal(picture_count(SNUG_BLOCK_FREE), 2);
}

TEST(trim_returns_the_top_but_for_what_is_kept) {
  snug_heap *heap = open_heap(RIG_ADJACENT);
  size_t empty = rig.given;
  drain(fill(1000));
  assert_int_equal(snug_heap_trim(heap, SIZE), 0);
  assert_true(snug_heap_trim(heap, 4096) > SIZE / 2);
  assert_in_range(snug_heap_get_stats(heap).free, 4096, 4096 + 16);
  snug_heap_trim(heap, 0);
  assert_true(rig.given <= empty);
  assert_true(fill(1000) > 0);
  assert_true(rig_guards_hold());
  assert_int_equal(snug_heap_trim(open_heap(RIG_BUFFER), 0), 0);
}

TEST(reset_frees_every_block_and_keeps_the_memory) {
  snug_heap *heap = open_heap(RIG_BUFFER_AND_SOURCE);
  size_t count = fill(16), size = snug_heap_get_stats(heap).size;
  snug_heap_reset(heap);
  snug_heap_stats stats = snug_heap_get_stats(heap);
  assert_int_equal(stats.size, size);
  assert_int_equal(stats.used + stats.peak + stats.failures, 0);
  assert_true(fill(16) > count * 9 / 10);
}

TEST(the_peak_is_the_most_that_was_used) {
  snug_heap *heap = open_heap(RIG_BUFFER_AND_SOURCE);
  size_t count = fill(100), used = snug_heap_get_stats(heap).used;
  drain(count);
  assert_non_null(snug_heap_malloc(heap, 100));
  assert_int_equal(snug_heap_get_stats(heap).peak, used);
}

static bool stop(void *context, const snug_block *block) {
  (void)block;
  ++*(int *)context;
  return false;
}

TEST(every_call_takes_the_lock_once) {
  snug_heap_config config = base;
  config.lock = rig_lock;
  config.unlock = rig_unlock;
  snug_heap *heap = rig_open(config, RIG_ADJACENT, SIZE, 0);
  int visits = 0;
  void *block = snug_heap_realloc(heap, snug_heap_malloc(heap, 1), 500);
  block = snug_heap_aligned_realloc(heap, block, 256, 900);
  snug_heap_usable_size(heap, block);
  snug_heap_free(heap, block);
  snug_heap_free(heap, block);
  snug_heap_calloc(heap, 2, 3);
  snug_heap_aligned_alloc(heap, 64, SIZE_MAX);
  snug_heap_trim(heap, 0);
  snug_heap_add_region(heap, rig_region(1000), 1000);
  snug_heap_get_stats(heap);
  snug_heap_largest_request(heap);
  assert_false(snug_heap_walk(heap, stop, &visits));
  snug_heap_check(heap);
  snug_heap_reset(heap);
  assert_int_equal(visits, 1);
  assert_int_equal(rig.locks, 15);
  assert_false(rig.locked || rig.lock_misused);
}

static void assert_misuse(void *pointer, snug_misuse misuse) {
  size_t used = snug_heap_get_stats(rig.heap).used;
  rig.misuses = 0;
  snug_heap_free(rig.heap, pointer);
  assert_null(snug_heap_realloc(rig.heap, pointer, 10));
  assert_int_equal(snug_heap_usable_size(rig.heap, pointer), 0);
  assert_int_equal(rig.misuses, 3);
  assert_int_equal(rig.misuse, misuse);
  assert_int_equal(snug_heap_get_stats(rig.heap).used, used);
}

TEST(a_second_free_is_reported_however_much_was_freed_since) {
  for (size_t size = 16; size < 1000; size *= 5) {
    open_heap(RIG_BUFFER);
    size_t count = fill(size) - 1;
    drain(count);
    for (size_t i = 0; i < count; i++) {
      rig.misuses = 0;
      snug_heap_free(rig.heap, blocks[i]);
      assert_int_equal(rig.misuses, 1);
    }
    assert_misuse(blocks[0], SNUG_DOUBLE_FREE);
    assert_sound();
  }
}

TEST(foreign_and_misaligned_pointers_are_reported) {
  snug_heap *heap = open_heap(RIG_BUFFER);
  char *block = snug_heap_malloc(heap, 100);
  assert_misuse(block + 2, SNUG_INVALID_POINTER);
  assert_misuse(blocks, SNUG_INVALID_POINTER);
  assert_misuse(heap, SNUG_INVALID_POINTER);
  assert_misuse((char *)heap - 16, SNUG_INVALID_POINTER);
  assert_misuse((char *)heap + SIZE, SNUG_INVALID_POINTER);
  assert_sound();
}

TEST(an_overflow_into_the_next_tag_is_reported) {
  open_heap(RIG_BUFFER);
  fill(500);
  char *block = blocks[10];
  memset(block, 'x', snug_heap_usable_size(rig.heap, block) + RIG_TAG);
  assert_misuse(block, SNUG_CORRUPT_HEAP);
}

TEST(misuse_traps_without_a_handler) {
  pid_t child = fork();
  if (!child) {
    signal(SIGILL, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    snug_heap *heap = snug_heap_init(blocks, sizeof blocks, &base);
    snug_heap_free(heap, (char *)snug_heap_malloc(heap, 8) + 1);
    _exit(0);
  }
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFSIGNALED(status));
}

#if SIZE_MAX > UINT32_MAX && !defined(SNUG_SMALL)
static const size_t gibibyte = (size_t)1 << 30, vast = 13 * ((size_t)1 << 30);
static size_t vast_taken;

static void *grow_in(void *context, size_t bytes) {
  if (bytes > vast - vast_taken)
    return NULL;
  vast_taken += bytes;
  return (char *)context + vast_taken - bytes;
}

TEST(a_heap_can_exceed_4_gib) {
  char *memory =
      mmap(NULL, vast, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    skip();
  snug_heap_config growing = base;
  growing.grow = grow_in;
  growing.context = memory;
  vast_taken = 0;
  for (int grows = 0; grows < 2; grows++) {
    rig.heap = grows ? snug_heap_init(NULL, 0, &growing) : snug_heap_init(memory, vast, &base);
    /* Buddy's blocks have that size only at a multiple of it. */
    blocks[0] = snug_heap_malloc(rig.heap, SNUG_HEAP_MAX_REQUEST);
    assert_true(blocks[0] || base.strategy == &snug_buddy);
    for (size_t i = 1; i < 12; i++) {
      assert_non_null(blocks[i] = snug_heap_malloc(rig.heap, gibibyte / 2 - 8));
      ((char *)blocks[i])[gibibyte / 2 - 9] = 1;
    }
    assert_true(snug_heap_get_stats(rig.heap).used > 5 * gibibyte);
    drain(12);
    assert_int_equal(snug_heap_get_stats(rig.heap).used, 0);
  }
  munmap(memory, vast);
}
#endif

TEST(only_a_whole_and_empty_region_that_was_added_can_be_removed) {
  enum { BYTES = 8192 };
  snug_heap *heap = rig_open(base, RIG_BUFFER, BYTES, 0);
  char *region = rig_region(BYTES);
  assert_false(snug_heap_remove_region(heap, heap, BYTES));
  assert_false(snug_heap_remove_region(heap, region, BYTES));
  assert_non_null(snug_heap_malloc(heap, snug_heap_largest_request(heap)));
  size_t size = snug_heap_largest_request(heap) + 1;
  assert_true(snug_heap_add_region(heap, region, BYTES));
  void *block = snug_heap_malloc(heap, size);
  assert_false(snug_heap_remove_region(heap, region, BYTES));
  snug_heap_free(heap, block);
  assert_false(snug_heap_remove_region(heap, region, BYTES - 1));
  assert_false(snug_heap_remove_region(heap, region + 64, BYTES));
  assert_true(snug_heap_remove_region(heap, region, BYTES));
  assert_false(snug_heap_remove_region(heap, region, BYTES));

  memset(region, 0xff, BYTES);
  assert_null(snug_heap_malloc(heap, size));
  snug_heap_stats stats = snug_heap_get_stats(heap);
  assert_true(stats.size == BYTES && stats.allocations == 2 && stats.frees == 1);
  assert_sound();
}

TEST(a_limit_is_refused_since_a_region_heap_would_not_keep_it) {
  assert_null(rig_open((snug_heap_config){.limit = 4096}, RIG_BUFFER, 8192, 0));
  assert_null(rig_open((snug_heap_config){.limit = 4096}, RIG_ADJACENT, 8192, 0));
}

int main(void) {
  const struct CMUnitTest tests[] = {
    cmocka_unit_test(sizes_near_the_maximum_give_null),
    cmocka_unit_test(impossible_alignments_give_null),
    cmocka_unit_test(invalid_configurations_are_refused),
    cmocka_unit_test(every_buffer_works_or_is_refused),
    cmocka_unit_test(the_largest_alignment_holds_for_every_block),
    cmocka_unit_test(null_and_zero_have_their_meanings),
    cmocka_unit_test(a_full_heap_gives_a_freed_block_again),
    cmocka_unit_test(the_largest_request_succeeds_and_no_more),
    cmocka_unit_test(freeing_everything_leaves_one_block),
    cmocka_unit_test(memory_that_small_blocks_held_serves_a_large_one),
    cmocka_unit_test(aligned_realloc_keeps_the_alignment),
    cmocka_unit_test(a_source_that_refuses_is_asked_again),
    cmocka_unit_test(every_kind_of_source_is_put_to_use),
    cmocka_unit_test(a_buffer_is_used_before_its_source_and_never_extended),
    cmocka_unit_test(added_regions_serve_the_one_heap),
    cmocka_unit_test(only_a_whole_and_empty_region_that_was_added_can_be_removed),
    cmocka_unit_test(a_limit_is_refused_since_a_region_heap_would_not_keep_it),
    cmocka_unit_test(trim_returns_the_top_but_for_what_is_kept),
    cmocka_unit_test(reset_frees_every_block_and_keeps_the_memory),
    cmocka_unit_test(the_peak_is_the_most_that_was_used),
    cmocka_unit_test(every_call_takes_the_lock_once),
    cmocka_unit_test(a_second_free_is_reported_however_much_was_freed_since),
    cmocka_unit_test(foreign_and_misaligned_pointers_are_reported),
    cmocka_unit_test(an_overflow_into_the_next_tag_is_reported),
    cmocka_unit_test(misuse_traps_without_a_handler),
#if SIZE_MAX > UINT32_MAX && !defined(SNUG_SMALL)
    cmocka_unit_test(a_heap_can_exceed_4_gib),
#endif
  };
  int failures = 0;
  for (const struct rig_strategy *each = rig_strategies; each < rig_strategies + RIG_STRATEGIES;
       each++) {
    print_message("%s\n", each->name);
    base.strategy = each->strategy;
    failures += cmocka_run_group_tests(tests, NULL, NULL);
  }
  return failures != 0;
}
