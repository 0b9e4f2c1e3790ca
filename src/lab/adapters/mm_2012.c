/* The adapter for the 2012 driver. */
enum { ALIGNMENT = 8 };

#include "adapter.h"

int mm_init(void) {
  return mm_start() ? 0 : -1;
}

int mm_checkheap(int verbose) {
  (void)verbose;
  return !mm_is_sound();
}
