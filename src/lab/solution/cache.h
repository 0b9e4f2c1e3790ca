/* Keeps a compiled runner in the user's cache folder, since making it takes longer than most
 * checks. Where there is no such folder, nothing is kept. */
#ifndef SNUG_LAB_SOLUTION_CACHE_H
#define SNUG_LAB_SOLUTION_CACHE_H

#include <stdbool.h>

/* The entry for what a compiler's command makes, for the caller to free. Its name changes with the
 * compiler, the command, and any file in `folders`. Both lists end with NULL. */
char *cache_entry(const char *const *command, const char *const *folders);

/* Copies a program into or out of the cache, whole or not at all. */
bool cache_copy(const char *from, const char *to);

#endif
