#include "usage.h"

struct usage usage;

void usage_add(size_t bytes) {
  count_event(SHARED_WRITE);
  size_t total = relaxed_add(&usage.bytes, bytes) + bytes;
  if (total > relaxed_load(&usage.peak))
    relaxed_store(&usage.peak, total);
}
