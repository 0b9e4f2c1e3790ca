/* Plants each fault in a simple allocator, and expects the replay to name it. */
#include "text.h"
#include "unit.h"

#include "trace/fault.h"
#include "trace/generate.h"
#include "trace/memlib.h"
#include "trace/timing.h"

typedef enum bug {
  NO_BUG,
  FAILS_TO_START,
  RETURNS_NULL,
  MISALIGNS,
  IGNORES_ALIGNMENT,
  GROWS_TOO_LITTLE,
  RETURNS_BELOW_HEAP,
  HANDS_OUT_TWICE,
  FREE_HITS_NEIGHBOUR,
  GROWS_OVER_NEIGHBOUR,
  COPIES_TOO_LITTLE,
  COPIES_FROM_WRONG_PLACE,
  SHRINK_HITS_MIDDLE,
  CALLOC_LEAVES_LAST_BYTE,
  REALLOC_ZERO_KEEPS,
} bug;

/* Never reuses memory. Each block follows a word with its size. */
static struct {
  bug bug;
  size_t calls;
} naive;

static size_t *size_of(void *block) {
  return (size_t *)block - 1;
}

static void *start(const void *settings) {
  (void)settings;
  naive.calls = 0;
  return naive.bug == FAILS_TO_START ? NULL : &naive;
}

static void *naive_aligned_alloc(void *heap, size_t alignment, size_t size) {
  (void)heap;
  naive.calls++;
  if (naive.bug == HANDS_OUT_TWICE && naive.calls == 2)
    return (char *)mem_heap_lo() + 16;
  size_t before = 8 + (naive.bug == IGNORES_ALIGNMENT ? 0 : -(mem_heapsize() + 8) % alignment);
  size_t rounded = (size + 7) / 8 * 8 - (naive.bug == GROWS_TOO_LITTLE);
  char *memory = mem_sbrk((intptr_t)(before + rounded));
  if (memory == (void *)-1 || naive.bug == RETURNS_NULL)
    return NULL;
  *size_of(memory + before) = size;
  return memory + before + (naive.bug == MISALIGNS ? 4 : naive.bug == RETURNS_BELOW_HEAP ? -16 : 0);
}

static void *naive_malloc(void *heap, size_t size) {
  return naive_aligned_alloc(heap, 8, size);
}

static void *naive_calloc(void *heap, size_t size) {
  char *block = memset(naive_malloc(heap, size), 0, size);
  block[size - 1] = (char)(naive.bug == CALLOC_LEAVES_LAST_BYTE);
  return block;
}

static void naive_free(void *heap, void *block) {
  (void)heap;
  naive.calls++;
  if (naive.bug == FREE_HITS_NEIGHBOUR)
    ((char *)block)[-9] = 0;
}

static void *naive_realloc(void *heap, void *block, size_t size) {
  if (size == 0)
    return naive.bug == REALLOC_ZERO_KEEPS ? block : NULL;
  if (!block)
    return naive_malloc(heap, size);
  if (naive.bug == SHRINK_HITS_MIDDLE)
    ((char *)block)[size / 2] = 0;
  if (size <= *size_of(block) || naive.bug == GROWS_OVER_NEIGHBOUR)
    return block;
  return memcpy(naive_malloc(heap, size),
                (char *)block + (naive.bug == COPIES_FROM_WRONG_PLACE ? 8 : 0),
                *size_of(block) - (naive.bug == COPIES_TOO_LITTLE));
}

static const allocator subject = {.start = start,
                                  .malloc = naive_malloc,
                                  .free = naive_free,
                                  .realloc = naive_realloc,
                                  .calloc = naive_calloc,
                                  .aligned_alloc = naive_aligned_alloc};

static void assert_finds(bug planted, const char *text, const char *expected) {
  g_autoptr(trace) source = trace_from_text(text);
  assert_int_equal(memlib_open(1 << 20), 0);
  naive.bug = NO_BUG;
  assert_int_equal(replay_verify(source, &subject, 8).kind, REPLAY_OK);

  assert_int_equal(memlib_open(1 << 20), 0);
  naive.bug = planted;
  replay_fault fault = replay_verify(source, &subject, 8);
  g_autofree char *found = fault_text(source, &fault);
  assert_string_equal(found, expected);
}

TEST(finds_a_failed_start_or_request) {
  assert_finds(FAILS_TO_START, "a 0 8\n", "-:1: \"a 0 8\": the allocator failed to make its heap");
  assert_finds(RETURNS_NULL, "a 0 0\na 1 8\n",
               "-:2: \"a 1 8\": the allocator returned NULL, although the heap could have grown");
}

TEST(finds_a_misaligned_block) {
  assert_finds(MISALIGNS, "a 0 8\n", "-:1: \"a 0 8\": the block at 0xc is not aligned to 8 bytes");
  assert_finds(IGNORES_ALIGNMENT, "m 0 8 64\n",
               "-:1: \"m 0 8 64\": the block at 0x8 is not aligned to 64 bytes");
}

TEST(finds_a_block_outside_the_heap) {
  assert_finds(GROWS_TOO_LITTLE, "a 0 8\n",
               "-:1: \"a 0 8\": the block at 0x8 is not inside the heap, which ends at 0xf");
  assert_finds(RETURNS_BELOW_HEAP, "a 0 8\n",
               "-:1: \"a 0 8\": the block at -0x8 is not inside the heap, which ends at 0x10");
}

TEST(finds_an_overlap_of_one_byte) {
  assert_finds(HANDS_OUT_TWICE, "a 5 9\na 6 1\n",
               "-:2: \"a 6 1\": the block at 0x10 overlaps the live block 5 (9 bytes at 0x8, from "
               "line 1)");
  assert_finds(GROWS_OVER_NEIGHBOUR, "a 5 8\na 6 8\nr 5 16\nr 5 17\n",
               "-:4: \"r 5 17\": the block at 0x8 overlaps the live block 6 (8 bytes at 0x18, from "
               "line 2)");
}

TEST(finds_a_neighbour_that_free_overwrote) {
#define CAUSE "byte 15 of block 0 (16 bytes at 0x8, from line 1) was overwritten while it was live"
  assert_finds(FREE_HITS_NEIGHBOUR, "a 0 16\na 1 8\nf 1\nf 0\n", "-:4: \"f 0\": " CAUSE);
  assert_finds(FREE_HITS_NEIGHBOUR, "a 0 16\na 1 8\nf 1\nr 0 8\n", "-:4: \"r 0 8\": " CAUSE);
  assert_finds(FREE_HITS_NEIGHBOUR, "a 0 16\na 1 8\nf 1\nw 0 1\n", "-:4: \"w 0 1\": " CAUSE);
  assert_finds(FREE_HITS_NEIGHBOUR, "a 0 16\na 1 8\nf 1\n", "-: after the last operation: " CAUSE);
}

TEST(finds_contents_that_realloc_lost) {
  assert_finds(COPIES_TOO_LITTLE, "a 0 20000\nr 0 30000\n",
               "-:2: \"r 0 30000\": realloc did not keep byte 19999 of the block at 0x4e30");
  assert_finds(COPIES_FROM_WRONG_PLACE, "a 0 64\nr 0 100\n",
               "-:2: \"r 0 100\": realloc did not keep byte 0 of the block at 0x50");
  assert_finds(SHRINK_HITS_MIDDLE, "a 0 30000\nr 0 20000\nf 0\n",
               "-:3: \"f 0\": byte 10000 of block 0 (20000 bytes at 0x8, from line 2) was "
               "overwritten while it was live");
}

TEST(finds_a_wrong_calloc_or_realloc_to_zero) {
  assert_finds(CALLOC_LEAVES_LAST_BYTE, "c 0 50\n",
               "-:1: \"c 0 50\": calloc did not clear byte 49 of the block at 0x8");
  assert_finds(REALLOC_ZERO_KEEPS, "a 0 8\nr 0 0\n",
               "-:2: \"r 0 0\": realloc to a size of 0 must free the block and return NULL");
}

TEST(tells_the_heap_limit_from_a_bug) {
  g_autoptr(trace) source = trace_from_text("a 0 100\na 1 100\n");
  assert_int_equal(memlib_open(200), 0);
  naive.bug = NO_BUG;
  replay_fault fault = replay_verify(source, &subject, 8);
  assert_int_equal(fault.kind, REPLAY_HEAP_LIMIT);
  assert_int_equal(fault.op, 1);
}

TEST(stands_in_for_a_missing_calloc_and_aligned_alloc) {
  g_autoptr(trace) source = trace_from_text("c 0 100\nm 1 8 4096\n");
  assert_int_equal(memlib_open(1000), 0);
  memset(mem_heap_lo(), 1, 1000);
  naive.bug = NO_BUG;
  allocator classic = subject;
  classic.calloc = NULL;
  classic.aligned_alloc = NULL;
  assert_int_equal(replay_verify(source, &classic, 8).kind, REPLAY_OK);
}

TEST(the_timed_run_makes_the_same_calls_as_the_verified_one) {
  naive.bug = NO_BUG;
  for (const trace_workload *each = trace_workloads; each->name; each++) {
    g_autoptr(trace) source = trace_generate(each, 1, 1500);
    assert_int_equal(memlib_open(100 << 20), 0);
    assert_int_equal(replay_verify(source, &subject, 8).kind, REPLAY_OK);
    size_t calls = naive.calls, heap_size = mem_heapsize();
    naive.calls = 0;
    timing_measure(source, &subject, 0);
    assert_int_equal(naive.calls, calls);
    assert_int_equal(mem_heapsize(), heap_size);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(finds_a_failed_start_or_request),
      cmocka_unit_test(finds_a_misaligned_block),
      cmocka_unit_test(finds_a_block_outside_the_heap),
      cmocka_unit_test(finds_an_overlap_of_one_byte),
      cmocka_unit_test(finds_a_neighbour_that_free_overwrote),
      cmocka_unit_test(finds_contents_that_realloc_lost),
      cmocka_unit_test(finds_a_wrong_calloc_or_realloc_to_zero),
      cmocka_unit_test(tells_the_heap_limit_from_a_bug),
      cmocka_unit_test(stands_in_for_a_missing_calloc_and_aligned_alloc),
      cmocka_unit_test(the_timed_run_makes_the_same_calls_as_the_verified_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
