/* Runs into the drop-in's limit, which no other malloc would have. */
#include <snug/malloc.h>

#include <stdio.h>
#include <stdlib.h>

int main(void) {
  snug_malloc_set_limit((size_t)16 << 20);
  void *volatile small = malloc(100);
  void *volatile large = malloc((size_t)32 << 20);
  printf("small %s, large %s\n", small ? "served" : "refused", large ? "served" : "refused");
  free(small);
  free(large);
  return 0;
}
