/* Shows that newlib's own functions allocate from the heap of newlib_malloc.c. */
#include <snug/heap.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

snug_heap *system_heap(void);

int main(void) {
  size_t before = snug_heap_get_stats(system_heap()).used;
  char *copy = strdup("strdup");
  if (!copy || snug_heap_get_stats(system_heap()).used == before) {
    free(copy);
    return 1;
  }
  printf("%s allocated from snug\n", copy);
  free(copy);

  void *too_much = malloc(1024 * 1024);
  printf("a megabyte: %s\n", too_much ? "granted" : errno == ENOMEM ? "ENOMEM" : "refused");
  free(too_much);
  return snug_heap_check(system_heap()).invariant != NULL;
}
