/* Reads how the kernel would start a file, without starting it. */
#ifndef SNUG_PROFILE_EXECUTABLE_H
#define SNUG_PROFILE_EXECUTABLE_H

#include <stdbool.h>

/* The kernel's limits on a #! line: its length, and how many scripts may name one another. */
enum { MAX_SHEBANG = 256, MAX_INTERPRETERS = 4 };

typedef struct executable {
  bool is_elf, has_loader;
  unsigned word_class, machine;
  char interpreter[MAX_SHEBANG]; /* of a script; else empty */
} executable;

/* All zeros for a file that cannot be read. */
executable executable_read(const char *path);

#endif
