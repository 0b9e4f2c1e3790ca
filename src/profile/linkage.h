/* Asks a program's dynamic loader where its malloc would come from. Nothing here runs the program,
 * or a constructor of its libraries. */
#ifndef SNUG_PROFILE_LINKAGE_H
#define SNUG_PROFILE_LINKAGE_H

#include "executable.h"

typedef enum libc_kind { LIBC_GLIBC, LIBC_MUSL } libc_kind;

typedef struct linkage {
  executable file; /* for a script, its interpreter */
  libc_kind libc;
} linkage;

/* Returns false unless the loader is known to be glibc's or musl's. No other can be asked safely.
 */
bool linkage_read(linkage *self, const char *program);

/* "glibc" or "musl". */
const char *linkage_libc_name(const linkage *self);

/* The name to preload that library by, and the file that the loader then reports. */
const char *linkage_libc_soname(const linkage *self);
const char *linkage_libc_file(const linkage *self);

/* The file whose malloc the program gets in this environment, or NULL if the loader does not say.
 * The caller frees it. */
char *linkage_find_malloc(const linkage *self, char **environment);

#endif
