/* snug_heap_attach within one process: other addresses, the root, and every refusal. */
#include "heap/model.h"
#include "heap/stamp.h"
#include "ledger.h"
#include "unit.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SIZE = 32 << 10, PAGE = 64 << 10 };

static _Alignas(4096) unsigned char original[SIZE], copy[2 * SIZE];

static snug_heap *make_original(const snug_heap_config *config) {
  snug_heap *heap = snug_heap_init(original, SIZE, config);
  struct ledger *ledger = ledger_make(heap, 1);
  assert_true(snug_heap_set_root(heap, ledger));
  ledger_churn(heap, ledger, 2000);
  memcpy(copy, original, SIZE);
  return (snug_heap *)copy;
}

static void assert_refused(void *buffer, size_t size, const snug_heap_config *config,
                           snug_refusal expected) {
  static unsigned char before[sizeof copy];
  memcpy(before, buffer, size);
  assert_int_equal(snug_heap_refusal(buffer, size, config), expected);
  assert_null(snug_heap_attach(buffer, size, config));
  assert_true(!memcmp(before, buffer, size));
}

/* The pointers of the process that made the heap lead nowhere in another. */
static void spoil_pointers(snug_heap *first) {
  first->config = (const snug_heap_config *)8;
  first->calls = (const struct heap_calls *)8;
}

TEST(an_attached_heap_keeps_every_promise) {
  static const size_t alignments[] = {0, 8, 64, 512};
  static const unsigned settings[] = {0, SNUG_NO_SLABS, SNUG_CLEAR_ON_FREE};
  for (uint32_t seed = 0; seed < 36; seed++) {
    snug_heap_config config = {.alignment = alignments[seed % 4], .settings = settings[seed % 3]};
    size_t size = (size_t)16384 << seed / 12 * 2, skew = seed % 2 * seed;
    snug_heap *made = rig_open(config, RIG_BUFFER, size, skew);
    char *buffer = (char *)made - (uintptr_t)made % PAGE + skew;
    snug_heap_config own = {
        .on_misuse = rig.config.on_misuse, .lock = rig_lock, .unlock = rig_unlock, .context = &rig};
    spoil_pointers(made);
    assert_non_null(rig.heap = snug_heap_attach(buffer, size, &own));
    const char *broken = model_run_seeded(seed, 1500);
    snug_heap_detach(rig.heap);
    if (broken)
      fail_msg("seed %u: %s", (unsigned)seed, broken);
  }
}

TEST(a_copy_at_another_address_has_the_same_data) {
  spoil_pointers(make_original(NULL));
  memset(original, 0, SIZE);
  snug_heap *heap = snug_heap_attach(copy, sizeof copy, NULL);
  struct ledger *ledger = snug_heap_root(heap);
  assert_in_range((unsigned char *)ledger - copy, STAMP_END, SIZE);
  assert_int_equal(snug_heap_get_stats(heap).size, SIZE);
  ledger_churn(heap, ledger, 2000);
  ledger_flood(heap);
  assert_true(ledger_holds(heap, ledger));
  ledger_drop(heap, ledger);
  assert_int_equal(snug_heap_get_stats(heap).used, 0);
  snug_heap_detach(heap);
}

static void count_event(void *count, const snug_event *event) {
  (void)event;
  ++*(int *)count;
}

TEST(each_handle_has_its_own_hooks) {
  int counts[2] = {0, 0};
  snug_heap_config first = {.on_alloc = count_event, .context = &counts[0]};
  snug_heap_config second = {.on_free = count_event, .context = &counts[1]};
  snug_heap *made = snug_heap_init(original, SIZE, &first);
  snug_heap *attached = snug_heap_attach(original, SIZE, &second);
  second = (snug_heap_config){0};
  snug_heap_free(attached, snug_heap_malloc(made, 10));
  snug_heap_free(made, snug_heap_malloc(attached, 10));
  assert_int_equal(counts[0], 1);
  assert_int_equal(counts[1], 1);
  assert_int_equal(snug_heap_get_stats(made).frees, 2);
  assert_int_equal(snug_heap_get_stats(attached).frees, 2);
  snug_heap_detach(attached);
  snug_heap_detach(NULL);
}

TEST(the_root_is_inside_the_heap_and_lasts_until_a_reset) {
  snug_heap *heap = snug_heap_init(original, SIZE, NULL);
  assert_null(snug_heap_root(heap));
  char *block = snug_heap_malloc(heap, 100);
  assert_true(snug_heap_set_root(heap, block + 1));
  assert_false(snug_heap_set_root(heap, original + SIZE));
  assert_ptr_equal(snug_heap_root(heap), block + 1);
  assert_ptr_equal(snug_heap_pointer(heap, snug_heap_offset(heap, block)), block);
  assert_int_equal(snug_heap_offset(heap, NULL), 0);
  assert_null(snug_heap_pointer(heap, 0));
  snug_heap_reset(heap);
  assert_null(snug_heap_root(heap));
  assert_int_equal(snug_heap_refusal(original, SIZE, NULL), SNUG_NOT_REFUSED);

  heap = rig_open((snug_heap_config){0}, RIG_ADJACENT, SIZE, 0);
  assert_false(snug_heap_set_root(heap, snug_heap_malloc(heap, 100)));
  assert_null(snug_heap_root(heap));
}

TEST(what_is_no_heap_is_refused) {
  assert_int_equal(snug_heap_refusal(NULL, SIZE, NULL), SNUG_REFUSED_NO_HEAP);
  for (int byte = 0; byte < 256; byte += 85)
    assert_refused(memset(copy, byte, SIZE), SIZE, NULL, SNUG_REFUSED_NO_HEAP);
  make_original(NULL);
  static const snug_heap_config classic = {.strategy = &snug_explicit_lifo};
  snug_heap_init(copy, SIZE, &classic);
  assert_refused(copy, SIZE, NULL, SNUG_REFUSED_NO_HEAP);
  assert_refused(rig_open((snug_heap_config){0}, RIG_BUFFER_AND_SOURCE, 4 * SIZE, 0), SIZE, NULL,
                 SNUG_REFUSED_NO_HEAP);
}

TEST(a_stamp_that_an_earlier_heap_left_in_the_padding_is_not_found) {
  static const snug_heap_config wide = {.alignment = 4096};
  snug_heap_init(copy + 16, SIZE, NULL);
  snug_heap *made = snug_heap_init(copy + 16, SIZE, &wide);
  snug_heap *heap = snug_heap_attach(copy + 16, SIZE, NULL);
  assert_ptr_equal(heap_first(heap), made);
  snug_heap_detach(heap);
}

/* The end of SIZE bytes, after which every access faults. */
static unsigned char *guarded_end(void) {
  static unsigned char *end;
  if (!end) {
    end = (unsigned char *)mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                                -1, 0) +
          PAGE;
    assert_int_equal(mprotect(end, PAGE, PROT_NONE), 0);
  }
  return end;
}

TEST(a_heap_that_is_cut_short_is_refused_without_a_look_past_the_end) {
  make_original(NULL);
  for (size_t size = 0; size < SIZE; size += 16)
    assert_refused(memcpy(guarded_end() - size, original, size), size, NULL,
                   size < STAMP_END ? SNUG_REFUSED_NO_HEAP : SNUG_REFUSED_CUT_SHORT);
  assert_refused(copy, SIZE - 1, NULL, SNUG_REFUSED_CUT_SHORT);
}

TEST(another_layout_is_refused) {
  stamp_of(make_original(NULL))->version++;
  assert_refused(copy, SIZE, NULL, SNUG_REFUSED_LAYOUT);
  stamp_of(make_original(NULL))->version = __builtin_bswap16(STAMP_VERSION);
  assert_refused(copy, SIZE, NULL, SNUG_REFUSED_LAYOUT);
  stamp_of(make_original(NULL))->pointer_bytes = 4;
  assert_refused(copy, SIZE, NULL, SNUG_REFUSED_LAYOUT);
}

TEST(an_address_that_would_misalign_the_blocks_is_refused) {
  static const snug_heap_config config = {.alignment = 64};
  make_original(&config);
  for (size_t skew = 1; skew < 64; skew++)
    assert_refused(memcpy(copy + skew, original, SIZE), SIZE, NULL, SNUG_REFUSED_ADDRESS);
}

TEST(a_heap_is_either_shared_or_has_further_regions) {
  snug_heap *made = snug_heap_init(original, SIZE, NULL);
  assert_true(snug_heap_add_region(made, copy, SIZE));
  assert_refused(original, SIZE, NULL, SNUG_REFUSED_REGIONS);
  assert_true(snug_heap_remove_region(made, copy, SIZE));
  snug_heap *attached = snug_heap_attach(original, SIZE, NULL);
  assert_false(snug_heap_add_region(attached, copy, SIZE));
  assert_false(snug_heap_add_region(made, copy, SIZE));
  assert_false(snug_heap_remove_region(attached, original, SIZE));
  snug_heap_detach(attached);
}

TEST(a_configuration_that_contradicts_the_heap_is_refused) {
  static const snug_heap_config made = {.alignment = 32, .settings = SNUG_NO_SLABS};
  make_original(&made);
  assert_int_equal(snug_heap_refusal(copy, SIZE, &made), SNUG_NOT_REFUSED);
  rig_open((snug_heap_config){0}, RIG_ADJACENT, SIZE, 0);
  const snug_heap_config others[] = {{.alignment = 64},         {.settings = SNUG_CLEAR_ON_FREE},
                                     {.strategy = &snug_tree},  {.lock = rig_lock},
                                     {.grow = rig.config.grow}, {.limit = SIZE}};
  for (size_t each = 0; each < sizeof others / sizeof *others; each++)
    assert_refused(copy, SIZE, &others[each], SNUG_REFUSED_CONFIG);
}

/* Gives the heap one wrong byte, and counts the refusal if there is one. */
static void try_damaged(size_t at, unsigned char value, size_t *refusals) {
  unsigned char *buffer = memcpy(guarded_end() - SIZE, original, SIZE);
  buffer[at] = value;
  snug_heap *heap = snug_heap_attach(buffer, SIZE, NULL);
  if (!heap) {
    refusals[snug_heap_refusal(buffer, SIZE, NULL)]++;
    buffer[at] = original[at];
    assert_true(!memcmp(buffer, original, SIZE));
    return;
  }
  /* The damage may be to the root. */
  struct ledger *ledger = snug_heap_pointer(heap, stamp_of((snug_heap *)original)->root);
  ledger_churn(heap, ledger, 100);
  ledger_flood(heap);
  if (!ledger_holds(heap, ledger) || snug_heap_check(heap).invariant)
    fail_msg("%u at byte %zu was accepted, and did harm", value, at);
  snug_heap_detach(heap);
}

static bool damage_bookkeeping(void *refusals, const snug_block *block) {
  size_t start = (size_t)((unsigned char *)block->start - original), bytes = block->size;
  if (block->payload)
    bytes = block->kind == SNUG_BLOCK_FREE ? 12 : block->kind == SNUG_BLOCK_USED ? 4 : 0;
  for (size_t at = start; at < start + bytes; at++) {
    const unsigned char flips[] = {1, 0x10, 0x40, 0xff, original[at]};
    for (size_t each = 0; each < sizeof flips; each++)
      if (flips[each])
        try_damaged(at, original[at] ^ flips[each], refusals);
  }
  return true;
}

TEST(damage_to_any_byte_of_the_bookkeeping_is_refused_or_harmless) {
  size_t refusals[SNUG_REFUSED_DAMAGED + 1] = {0};
  make_original(NULL);
  snug_heap_walk((snug_heap *)original, damage_bookkeeping, refusals);
  assert_int_equal(refusals[SNUG_NOT_REFUSED], 0);
  assert_true(refusals[SNUG_REFUSED_DAMAGED] > 1000);
}

TEST(a_heap_of_several_segments_can_be_attached) {
  size_t size = (size_t)5 << 30, part = (size_t)7 << 27;
  int file = memfd_create("heap", 0);
  assert_int_equal(ftruncate(file, (off_t)size), 0);
  char *here = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  char *there = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (here == MAP_FAILED || there == MAP_FAILED)
    skip();
  snug_heap *made = snug_heap_init(here, size, NULL);
  char *last = NULL;
  for (int each = 0; each < 5; each++)
    assert_non_null(last = snug_heap_malloc(made, part));
  assert_true(snug_heap_set_root(made, memcpy(last + 1, "beyond", 7)));
  assert_true(snug_heap_offset(made, last) > max_segment);
  assert_int_equal(snug_heap_refusal(there, (size_t)max_segment + PAGE, NULL),
                   SNUG_REFUSED_CUT_SHORT);
  spoil_pointers(heap_next(made));
  assert_int_equal(munmap(here, size), 0);

  snug_heap *heap = snug_heap_attach(there, size, NULL);
  assert_string_equal(snug_heap_root(heap), "beyond");
  snug_heap_free(heap, (char *)snug_heap_root(heap) - 1);
  assert_false(snug_heap_remove_region(heap, there + max_segment, size - max_segment));
  assert_non_null(snug_heap_malloc(heap, part));
  assert_null(snug_heap_check(heap).invariant);
  snug_heap_detach(heap);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_attached_heap_keeps_every_promise),
      cmocka_unit_test(a_copy_at_another_address_has_the_same_data),
      cmocka_unit_test(each_handle_has_its_own_hooks),
      cmocka_unit_test(the_root_is_inside_the_heap_and_lasts_until_a_reset),
      cmocka_unit_test(what_is_no_heap_is_refused),
      cmocka_unit_test(a_stamp_that_an_earlier_heap_left_in_the_padding_is_not_found),
      cmocka_unit_test(a_heap_that_is_cut_short_is_refused_without_a_look_past_the_end),
      cmocka_unit_test(another_layout_is_refused),
      cmocka_unit_test(an_address_that_would_misalign_the_blocks_is_refused),
      cmocka_unit_test(a_heap_is_either_shared_or_has_further_regions),
      cmocka_unit_test(a_configuration_that_contradicts_the_heap_is_refused),
      cmocka_unit_test(damage_to_any_byte_of_the_bookkeeping_is_refused_or_harmless),
      cmocka_unit_test(a_heap_of_several_segments_can_be_attached),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
