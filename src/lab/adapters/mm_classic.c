/* The adapter for the classic driver. */
enum { ALIGNMENT = 8 };

#include "adapter.h"

team_t team = {"snug", "snug", "snug", "", ""};

int mm_init(void) {
  return mm_start() ? 0 : -1;
}
