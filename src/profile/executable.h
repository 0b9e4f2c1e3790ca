/* Reads how the kernel would start a file, without starting it. */
#ifndef SNUG_PROFILE_EXECUTABLE_H
#define SNUG_PROFILE_EXECUTABLE_H

#include <limits.h>
#include <stdbool.h>

/* The kernel's limit on the length of a #! line. */
enum { MAX_SHEBANG = 256 };

/* Only `path` is set for a file that cannot be read. */
typedef struct executable {
  char path[PATH_MAX];
  bool is_readable, is_elf;
  unsigned word_class, machine;
  char loader[PATH_MAX];         /* of a dynamically linked program; else empty */
  char interpreter[MAX_SHEBANG]; /* of a script; else empty */
} executable;

executable executable_read(const char *path);

/* The same for the file that runs in the end: a script's interpreter, or that one's in turn. */
executable executable_resolve(const char *path);

/* Whether a program or shared library defines and exports a symbol. */
bool executable_exports(const char *path, const char *symbol);

#endif
