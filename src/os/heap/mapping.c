/* The kernel puts each mapping just below the last, where it cannot grow, and a reservation would
 * count against RLIMIT_AS, strict overcommit and mlockall. So a mapping asks for a place of its
 * own, in the wide unused space between the program and the kernel's mappings. That is only a
 * hint: if the place is taken the mapping lands elsewhere, and its heap needs more segments. */
#include "mapping.h"

enum {
  /* Mappings that lie apart each count against vm.max_map_count, which is usually 65,530. Those
   * beyond this many are left to the kernel, which merges neighbours. */
  MOST_APART = 16384
};

static _Atomic size_t live_mappings;

/* Places lie in an eighth of the address space, from 13/16 of its height. Steps of the golden ratio
 * spread any number of them evenly over that. The stack's address differs from run to run. */
static void *next_place(void) {
  static _Atomic uint32_t places;
  const uint32_t golden_step = 0x9e3779b9;
  uintptr_t top = os_stack_address();
  uint32_t fraction = (relaxed_add(&places, 1) + (uint32_t)(top / os_page)) * golden_step;
  return (void *)round_down(top / 16 * 13 + (top / 8 >> 32) * fraction, os_page);
}

struct mapping snug_mapping_make(size_t size) {
  char *start = os_map_near(relaxed_load(&live_mappings) < MOST_APART ? next_place() : NULL, size);
  if (start)
    relaxed_add(&live_mappings, 1);
  return (struct mapping){start, size};
}

void snug_mapping_drop(struct mapping mapping) {
  relaxed_add(&live_mappings, SIZE_MAX);
  os_discard(mapping.start, mapping.size);
}

size_t snug_mapping_cut(struct mapping mapping, size_t size) {
  return size < mapping.size && os_unmap(mapping.start + size, mapping.size - size) ? size
                                                                                    : mapping.size;
}
