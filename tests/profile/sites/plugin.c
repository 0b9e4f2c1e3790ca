/* Built twice, with frames of different sizes, and with the same addresses for its code. */
#include <stdlib.h>

void *entry(void);

void *entry(void) {
  volatile char frame[FRAME_BYTES];
  char *block = malloc(1 << 20);
  frame[0] = 1;
  return block + frame[0] - 1;
}
