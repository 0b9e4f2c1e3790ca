#include "spares.h"

/* More of any of these saves page faults for larger heaps or for more threads, and leaves more
 * memory with a process that has destroyed its heaps. */
enum { SPARE_SLOTS = 8, LARGEST_SPARE = 4 << 20, SPARE_ALLOWANCE = 8 << 20 };

/* Each is 0, or a spare's address plus its number of pages, which is less than a page's size. */
static _Atomic uintptr_t spare_slots[SPARE_SLOTS];
static _Atomic size_t spare_bytes; /* in the slots and on loan */

static struct mapping spare_in(uintptr_t slot) {
  return (struct mapping){(char *)round_down(slot, os_page), (slot & (os_page - 1)) * os_page};
}

struct mapping snug_spare_take(size_t least, size_t most) {
  for (size_t each = 0; each < SPARE_SLOTS; each++) {
    uintptr_t slot = relaxed_load(&spare_slots[each]);
    if (slot && spare_in(slot).size >= least && spare_in(slot).size <= most &&
        atomic_compare_exchange_strong(&spare_slots[each], &slot, 0))
      return spare_in(slot);
  }
  return (struct mapping){NULL, 0};
}

void snug_spare_settle(size_t loan) {
  if (loan)
    relaxed_add(&spare_bytes, 0 - loan);
}

static bool spare_keep(struct mapping mapping) {
  uintptr_t slot = (uintptr_t)mapping.start + mapping.size / os_page;
  for (size_t each = 0; each < SPARE_SLOTS; each++) {
    uintptr_t empty = 0;
    if (atomic_compare_exchange_strong(&spare_slots[each], &empty, slot))
      return true;
  }
  return false;
}

void snug_spare_offer(struct mapping mapping) {
  size_t size = at_most(mapping.size, LARGEST_SPARE);
  bool has_room = relaxed_add(&spare_bytes, size) + size <= SPARE_ALLOWANCE;
  if (has_room)
    mapping.size = snug_mapping_cut(mapping, size);
  if (has_room && mapping.size == size && spare_keep(mapping))
    return;
  snug_spare_settle(size);
  snug_mapping_drop(mapping);
}

/* A plug-in that is unloaded must not leave its spares behind. */
__attribute__((destructor)) static void spares_drop(void) {
  for (struct mapping spare; (spare = snug_spare_take(0, SIZE_MAX)).start;) {
    snug_spare_settle(spare.size);
    snug_mapping_drop(spare);
  }
}
