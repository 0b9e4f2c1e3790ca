/* Heaps that earlier versions wrote, which this one must open. Never replace a file in stored/.
 * To add one for a new version of the layout, run this program with the file's name. */
#include "ledger.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

enum { SIZE = 32 << 10 };

static _Alignas(16) unsigned char buffer[SIZE];

static int write_new(const char *path) {
  snug_heap *heap = snug_heap_init(buffer, SIZE, NULL);
  struct ledger *ledger = ledger_make(heap, 1);
  snug_heap_set_root(heap, ledger);
  ledger_churn(heap, ledger, 5000);
  FILE *file = fopen(path, "wbx");
  return !file || fwrite(buffer, SIZE, 1, file) != 1 || fclose(file);
}

static void load(const char *path) {
  FILE *file = fopen(path, "rb");
  assert_non_null(file);
  assert_int_equal(fread(buffer, SIZE, 1, file), 1);
  fclose(file);
  if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
    skip();
}

static bool note_kind(void *kinds, const snug_block *block) {
  *(unsigned *)kinds |= 1U << block->kind;
  return true;
}

TEST(version_1_opens_with_its_data_and_every_kind_of_block) {
  load(STORED "/version-1.heap");
  snug_heap *heap = snug_heap_attach(buffer, SIZE, NULL);
  assert_non_null(heap);
  unsigned kinds = 0;
  snug_heap_walk(heap, note_kind, &kinds);
  assert_int_equal(kinds, (2U << SNUG_BLOCK_OVERHEAD) - 1);
  snug_heap_stats stats = snug_heap_get_stats(heap);
  assert_int_equal(stats.allocations, 2329);
  assert_int_equal(stats.frees, 2216);
  assert_int_equal(stats.peak, 15760);

  struct ledger *ledger = snug_heap_root(heap);
  assert_true(ledger_holds(heap, ledger));
  ledger_churn(heap, ledger, 5000);
  ledger_flood(heap);
  assert_true(ledger_holds(heap, ledger));
  ledger_drop(heap, ledger);
  assert_int_equal(snug_heap_get_stats(heap).used, 0);
  assert_null(snug_heap_check(heap).invariant);
  snug_heap_detach(heap);
}

static uint64_t field(size_t offset, size_t bytes) {
  uint64_t value = 0;
  return *(uint64_t *)memcpy(&value, buffer + offset, bytes);
}

/* These are the places that docs/arenas.md gives. */
TEST(version_1_can_be_read_without_snug) {
  load(STORED "/version-1.heap");
  assert_int_equal(field(12, 4), SIZE);
  assert_int_equal(field(16, 4), 15);
  assert_int_equal(field(35, 1), 1);
  assert_memory_equal(buffer + 168, "snugheap", 8);
  assert_int_equal(field(176, 2), 1);
  assert_int_equal(field(178, 2), 8);
  assert_int_equal(field(184, 8), SIZE);
  assert_int_equal(field(192, 8), field(0, 4));
  assert_int_equal(field(field(192, 8) - 4, 4), (sizeof(struct ledger) + 4 + 15) / 16 * 16 + 3);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(version_1_opens_with_its_data_and_every_kind_of_block),
      cmocka_unit_test(version_1_can_be_read_without_snug),
  };
  return argc == 2 ? write_new(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
