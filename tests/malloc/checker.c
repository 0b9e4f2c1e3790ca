/* The checked build looks at the whole heap each time that the statistics are read. It notices
 * these faults, though no call has met them yet. */
#include "plan.h"

#include <malloc.h>
#include <stdlib.h>

static void overwrite_and_check(size_t address) {
  *(uint32_t *)address ^= 0x10;
  (void)heap_stats();
}

static bool is_noticed(const void *address, const char *words) {
  (void)heap_stats();
  return aborts_in_child(overwrite_and_check, (size_t)address, words);
}

SCENARIO(a_changed_tag_or_canary) {
  char *block = malloc(4000);
  CHECK(is_noticed(block - 8, "") && is_noticed(block - 4, "corrupt"));
}

SCENARIO(a_write_to_a_free_block) {
  char *volatile block = malloc(4000);
  size_t usable = malloc_usable_size(block);
  CHECK(malloc(4000));
  free(block);
  CHECK(is_noticed(block, "corrupt"));
  malloc_trim(0);
  CHECK(is_noticed(block, "list_is_sound") && is_noticed(block + usable - 4, "footer"));
}

SCENARIO(a_write_to_a_free_slot_or_to_its_bit) {
  char *slot = malloc(400), *frame = slot - (uintptr_t)slot % (4 * KIB);
  CHECK(is_noticed(slot + 408, "block_has_key") && is_noticed(frame + 56, "slab->slots"));
}

/* The bitmaps are the last 16 MiB of the block's gigabyte. */
SCENARIO(a_wrong_bit_of_a_mixed_slab) {
  uintptr_t block = (uintptr_t)aligned_alloc(4 * KIB, 4 * KIB);
  char *bits = (char *)(block - block % GIB + GIB - 16 * MIB + block % GIB / 64);
  CHECK(is_noticed(bits + 8, "check_mixed") && is_noticed(bits + 64, "check_mixed"));
}
