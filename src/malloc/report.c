#include "report.h"

#include "os.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

_Atomic size_t event_counts[EVENTS];

void report(const char *format, ...) {
  char line[256];
  va_list arguments;
  va_start(arguments, format);
  /* Allocates only for long fields, wide strings and floating point: none is used. */
  int length = vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  size_t size = at_most((size_t)length, sizeof line - 1);
  line[size] = '\n';
  os_write_error(line, size + 1);
}

void report_misuse(snug_misuse misuse, const void *pointer) {
  static const char faults[][40] = {
      [SNUG_DOUBLE_FREE] = "double free",
      [SNUG_INVALID_POINTER] = "invalid pointer",
      [SNUG_CORRUPT_HEAP] = "corrupt heap or invalid pointer",
  };
  report("snug: %s at %p", faults[misuse], pointer);
  abort();
}

void report_failed(const char *function, const char *claim) {
  report("snug: %s: assertion failed: %s", function, claim);
  abort();
}
