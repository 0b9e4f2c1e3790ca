/* The adapter for the modern driver. */
enum { ALIGNMENT = 16 };

#include "adapter.h"

bool mm_init(void) {
  return mm_start();
}

bool mm_checkheap(int line) {
  (void)line;
  return mm_is_sound();
}
