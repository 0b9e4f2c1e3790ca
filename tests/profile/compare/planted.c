/* glibc's malloc, with the fault that $PLANTED names. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *__libc_malloc(size_t size);

void *malloc(size_t size) {
  return __libc_malloc(size);
}

char planted_ballast[64 << 20];

__attribute__((constructor)) static void plant(void) {
  const char *fault = getenv("PLANTED");
  if (!fault)
    return;
  if (strcmp(fault, "crash") == 0)
    raise(SIGKILL);
  if (strcmp(fault, "output") == 0)
    puts("garbage");
  if (strcmp(fault, "bloat") == 0)
    memset(planted_ballast, 1, sizeof planted_ballast);
}
