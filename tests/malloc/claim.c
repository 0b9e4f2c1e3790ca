/* What CHECK and CHECK_AT_MOST call. */
#include "scenario.h"

#include <stdio.h>
#include <unistd.h>

void fail_at(const char *file, int line, const char *claim) {
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
  _exit(1);
}

void check_at_most(const char *file, int line, const char *claim, size_t value, size_t most) {
  if (value <= most)
    return;
  fprintf(stderr, "%zu is over %zu\n", value, most);
  fail_at(file, line, claim);
}
