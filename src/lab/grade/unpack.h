/* Unpacks the archives that students hand in. */
#ifndef SNUG_LAB_GRADE_UNPACK_H
#define SNUG_LAB_GRADE_UNPACK_H

#include <stdbool.h>

/* By its name. */
bool is_archive(const char *path);

/* Writes the archive's regular files into a new temporary folder, and returns
 * that. Links are left out. On failure, returns NULL and sets `reason`. The caller frees both. */
char *unpack_archive(const char *path, char **reason);

#endif
