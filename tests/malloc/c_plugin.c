/* The part of plugin.cpp that needs no C++ runtime, which Debian does not have for musl. */
#include <snug/malloc.h>
#include <stdbool.h>
#include <stdlib.h>

bool plugin_allocates(void);

bool plugin_allocates(void) {
  snug_malloc_stats before, after;
  snug_malloc_get_stats(&before);
  for (int each = 0; each < 100; each++)
    free(malloc(64));
  void *block = malloc(6400);
  snug_malloc_get_stats(&after);
  free(block);
  return after.live - before.live >= 6400;
}
