/* What a death at each instruction of a call leaves behind.
 *
 * A child makes the call one instruction at a time. A copy of the heap after each store is what its
 * death would leave, and must be as docs/arenas.md says. Stepping is slow, so most calls of a
 * random workload run unwatched, and only the first few of each kind are stepped.
 *
 * SNUG_SEEDS=N in the environment runs N seeds in place of one for each heap. */
#include "ledger.h"
#include "unit.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_BYTES = 320 << 10, BLOCKS = 256, CALLS = 3000, STEPPED_OF_A_KIND = 2 };

enum verb { MALLOC, ALIGNED_ALLOC, REALLOC, ALIGNED_REALLOC, FREE, RESET, VERBS };

struct call {
  enum verb verb;
  size_t block, size;
};

/* The blocks that the workload holds. Each is filled with its own number. */
static struct { size_t offset, size; } held[BLOCKS];

static char *buffer; /* shared with the child */
static size_t buffer_size;
static _Alignas(4096) char copy[MOST_BYTES];
static size_t accepted, refused;

static uint32_t draw(uint32_t *seed, uint32_t bound) {
  *seed = *seed * 1664525 + 1013904223;
  return (*seed >> 8) % bound;
}

/* The heap fills and empties in turn. The first few blocks are buffers that grow in small steps. */
static struct call draw_call(uint32_t *seed, size_t number) {
  bool empties = number % (CALLS / 2) >= CALLS / 2 - BLOCKS;
  size_t block = empties ? number % BLOCKS : draw(seed, draw(seed, 4) ? BLOCKS : 3);
  size_t size = draw(seed, 3) ? 8 + 16 * draw(seed, 2) : 1 + draw(seed, 600);
  bool is_aligned = !draw(seed, 10);
  if (number == CALLS / 4)
    return (struct call){RESET, 0, 0};
  if (empties || (held[block].offset && block >= 3 && draw(seed, 2)))
    return (struct call){FREE, block, 0};
  if (!held[block].offset)
    return (struct call){is_aligned ? ALIGNED_ALLOC : MALLOC, block, block < 3 ? 500 : size};
  size = block < 3 && draw(seed, 30) ? held[block].size + held[block].size / 32 + 1 : size;
  return (struct call){is_aligned ? ALIGNED_REALLOC : REALLOC, block, size};
}

static void *make_call(snug_heap *heap, struct call call) {
  void *before = snug_heap_pointer(heap, held[call.block].offset);
  if (call.verb == RESET)
    snug_heap_reset(heap);
  else if (call.verb == FREE)
    snug_heap_free(heap, before);
  else if (call.verb == ALIGNED_ALLOC || call.verb == ALIGNED_REALLOC)
    return snug_heap_aligned_realloc(heap, before, 128, call.size);
  else
    return before ? snug_heap_realloc(heap, before, call.size) : snug_heap_malloc(heap, call.size);
  return NULL;
}

static void record_call(const snug_heap *heap, struct call call, void *result) {
  if (call.verb == RESET)
    memset(held, 0, sizeof held);
  if (result || call.verb == FREE) {
    held[call.block].offset = snug_heap_offset(heap, result);
    held[call.block].size = call.size;
  }
  if (result)
    memset(result, (int)call.block, call.size);
}

static void assert_others_are_intact(struct call call) {
  for (size_t block = 0; block < BLOCKS; block++) {
    const char *bytes = copy + held[block].offset;
    if (held[block].offset && block != call.block && call.verb != RESET &&
        (bytes[0] != (char)block || memcmp(bytes, bytes + 1, held[block].size - 1) != 0))
      fail_msg("block %zu has changed", block);
  }
}

struct live_blocks {
  size_t count;
  void *payloads[BLOCKS + 2];
};

static bool list_live(void *context, const snug_block *block) {
  struct live_blocks *live = context;
  if (block->kind == SNUG_BLOCK_USED || block->kind == SNUG_BLOCK_USED_SLOT)
    live->payloads[live->count++] = block->payload;
  return live->count < BLOCKS + 2;
}

static bool is_listed(const struct live_blocks *live, const void *payload) {
  for (size_t each = 0; each < live->count; each++)
    if (live->payloads[each] == payload)
      return true;
  return false;
}

/* Besides the call's own block, the heap has just the blocks that it had. */
static void assert_no_block_is_lost(snug_heap *heap, const struct live_blocks *live,
                                    struct call call) {
  bool is_reset = call.verb == RESET && !snug_heap_root(heap);
  size_t others = 0, own = 0;
  for (size_t block = 0; block < BLOCKS && !is_reset; block++) {
    const char *payload = copy + held[block].offset;
    if (held[block].offset && block == call.block) {
      own++;
    } else if (held[block].offset) {
      assert_true(is_listed(live, payload));
      assert_true(snug_heap_usable_size(heap, payload) >= held[block].size);
      others++;
    }
  }
  assert_in_range(live->count - others, 0, own + (call.verb != FREE && call.verb != RESET));
}

static void assert_goes_on(snug_heap *heap, struct call call) {
  struct live_blocks live = {0};
  assert_true(snug_heap_walk(heap, list_live, &live));
  assert_no_block_is_lost(heap, &live, call);
  snug_heap_stats stats = snug_heap_get_stats(heap);
  assert_int_equal(stats.allocations - stats.frees, live.count);
  assert_true(stats.peak >= stats.used);

  ledger_flood(heap);
  assert_others_are_intact(call);
  assert_null(snug_heap_check(heap).invariant);
  while (live.count)
    snug_heap_free(heap, live.payloads[--live.count]);
  assert_null(snug_heap_check(heap).invariant);
  size_t largest = snug_heap_largest_request(heap);
  snug_heap_reset(heap);
  assert_int_equal(snug_heap_largest_request(heap), largest);
}

/* Judges the heap as it is now, if that is new. */
static void judge(struct call call) {
  static char last[MOST_BYTES];
  if (!memcmp(last, buffer, buffer_size))
    return;
  memcpy(copy, memcpy(last, buffer, buffer_size), buffer_size);
  assert_others_are_intact(call);
  snug_heap *heap = snug_heap_attach(copy, buffer_size, NULL);
  ++*(heap ? &accepted : &refused);
  if (heap)
    assert_goes_on(heap, call);
  else
    assert_int_equal(snug_heap_refusal(copy, buffer_size, NULL), SNUG_REFUSED_INTERRUPTED);
  snug_heap_detach(heap);
}

static void step_through(snug_heap *heap, struct call call) {
  pid_t child = fork();
  if (!child) {
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && raise(SIGSTOP) == 0)
      make_call(heap, call);
    _exit(EXIT_SUCCESS);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || !WIFSTOPPED(status))
    skip();
  while (WIFSTOPPED(status)) {
    judge(call);
    /* Any other signal is passed on: a fault ends the child, and a shell's SIGCONT does not. */
    long signal = WSTOPSIG(status) == SIGSTOP || WSTOPSIG(status) == SIGTRAP ? 0 : WSTOPSIG(status);
    assert_int_equal(ptrace(PTRACE_SINGLESTEP, child, NULL, (void *)signal), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
  }
  assert_int_equal(status, 0);
}

static snug_heap *open_heap(size_t size, const snug_heap_config *config) {
  memset(held, 0, sizeof held);
  accepted = refused = 0;
  snug_heap_init(buffer, buffer_size = size, config);
  return snug_heap_attach(buffer, size, NULL);
}

/* 0 for less, 1 for the same, and 2 for more. */
static size_t compare(size_t before, size_t after) {
  return (size_t)(after >= before) + (after > before);
}

static void die_in_each_kind_of_call(size_t size, snug_heap_config config, uint32_t seed) {
  static char before[MOST_BYTES];
  /* By the verb, and by how the overhead, the block's place and the count of frees change. */
  unsigned stepped[VERBS][3][3][3] = {0};
  snug_heap *heap = open_heap(size, &config);
  for (size_t number = 0; number < CALLS; number++) {
    struct call call = draw_call(&seed, number);
    /* Slabs above a large block need a map that takes several calls to fill. */
    if (number == CALLS / 2 && size == MOST_BYTES)
      call = (struct call){MALLOC, BLOCKS - 1, size - (40 << 10)};
    if (call.verb == RESET)
      assert_true(snug_heap_set_root(heap, buffer + 1));
    snug_heap_stats old = snug_heap_get_stats(heap);
    memcpy(before, buffer, size);
    void *result = make_call(heap, call);
    snug_heap_stats now = snug_heap_get_stats(heap);
    if (stepped[call.verb][compare(old.overhead, now.overhead)]
               [compare(held[call.block].offset, snug_heap_offset(heap, result))]
               [compare(old.frees, now.frees)]++ < STEPPED_OF_A_KIND) {
      memcpy(buffer, before, size);
      step_through(heap, call);
    }
    record_call(heap, call, result);
  }
  assert_true(accepted > 0 && refused > 0);
  snug_heap_detach(heap);
}

static void die_in(size_t size, snug_heap_config config) {
  const char *seeds = getenv("SNUG_SEEDS");
  for (uint32_t seed = 0; seed < (seeds ? strtoul(seeds, NULL, 10) : 1); seed++)
    die_in_each_kind_of_call(size, config, seed);
}

TEST(a_death_at_any_instruction_leaves_a_heap_that_goes_on_or_is_refused) {
  die_in(32 << 10, (snug_heap_config){0});
}

TEST(so_it_does_in_a_heap_that_is_often_full_and_clears_what_is_freed) {
  die_in(12 << 10, (snug_heap_config){.alignment = 8, .settings = SNUG_CLEAR_ON_FREE});
}

TEST(so_it_does_while_the_map_of_the_slabs_is_replaced) {
  die_in(MOST_BYTES, (snug_heap_config){.alignment = 8});
}

/* Once block 0 has shrunk, and before its rest has a tag, the heap reads "U32 U80 U80" in place of
 * "U96 U16 U80". That is as many blocks and bytes, so the checker finds no fault. */
TEST(so_it_does_where_a_payload_holds_what_looks_like_a_tag) {
  enum { TAG = 4 };
  static const size_t sizes[] = {96, 16, 80};
  snug_heap *heap = open_heap(4096, &(snug_heap_config){.alignment = 16});
  for (size_t block = 0; block < 3; block++) {
    struct call call = {MALLOC, block, sizes[block] - TAG};
    record_call(heap, call, make_call(heap, call));
  }
  memcpy(buffer + held[0].offset + 32 - TAG, buffer + held[2].offset - TAG, TAG);
  step_through(heap, (struct call){REALLOC, 0, 32 - TAG});
  assert_true(accepted > 0 && refused > 0);
  snug_heap_detach(heap);
}

static int map_buffer(void **state) {
  (void)state;
  buffer = mmap(NULL, MOST_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return buffer == MAP_FAILED;
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_death_at_any_instruction_leaves_a_heap_that_goes_on_or_is_refused),
      cmocka_unit_test(so_it_does_in_a_heap_that_is_often_full_and_clears_what_is_freed),
      cmocka_unit_test(so_it_does_while_the_map_of_the_slabs_is_replaced),
      cmocka_unit_test(so_it_does_where_a_payload_holds_what_looks_like_a_tag),
  };
  return cmocka_run_group_tests(tests, map_buffer, NULL);
}
