/* Allocates only through the C library, so the linker sees no need for the drop-in. */
#include <stdio.h>

int main(void) {
  return !tmpfile();
}
