/* Finds what ships with the command, relative to its executable: in the build folder, or under an
 * install prefix that may have been moved. Each function returns an absolute path for the caller
 * to free, or prints what is missing and returns NULL. */
#ifndef SNUG_IO_PATHS_H
#define SNUG_IO_PATHS_H

/* A file or folder under share/snug, such as "traces". */
char *paths_data(const char *name);

/* A library, such as "libsnugmalloc.so". */
char *paths_library(const char *name);

/* A library that only the command uses, such as "libsnugrecord.so". */
char *paths_private_library(const char *name);

#endif
