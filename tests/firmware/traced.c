/* A program on the newlib port, whose trace is its output if the port is built to write one.
 * Exits with 1 if it runs out of memory. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

void write_trace(const char *text, size_t length);
void write_trace(const char *text, size_t length) {
  if (write(STDOUT_FILENO, text, length) < 0)
    _exit(2);
}

int main(void) {
  static void *blocks[64];
  uint32_t seed = 1;
  for (int step = 0; step < 1000; step++) {
    seed = seed * 1664525 + 1013904223;
    void **block = &blocks[seed >> 26];
    if (step % 3) {
      free(*block);
      *block = NULL;
    }
    if (!(*block = realloc(*block, 1 + (seed >> 8) % 300)))
      return 1;
  }
  return 0;
}
