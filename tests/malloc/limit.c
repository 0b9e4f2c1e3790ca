/* Prints the limit that the drop-in has read from its environment. */
#include "process.h"

#include <stdio.h>

int main(void) {
  printf("%zu\n", heap_stats().limit);
  return 0;
}
