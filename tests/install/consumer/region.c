/* Fills a region heap and empties it. */
#ifdef SINGLE_FILES
#include "snug.h"
#else
#include <snug/heap.h>
#endif

#include <stdio.h>

int main(void) {
  static char memory[64 * 1024];
  static void *blocks[1000];
  snug_heap *heap = snug_heap_init(memory, sizeof memory, NULL);
  size_t count = 0;
  while (count < 1000 && (blocks[count] = snug_heap_malloc(heap, 1000)))
    count++;
  for (size_t i = 0; i < count; i++)
    snug_heap_free(heap, blocks[i]);
  printf("%zu blocks fitted; %zu bytes are in use\n", count, snug_heap_get_stats(heap).used);
  return snug_heap_check(heap).invariant != NULL;
}
