/* The settings that the environment gives. */
#ifndef SNUG_SETTINGS_H
#define SNUG_SETTINGS_H

#include "os.h"

#pragma GCC visibility push(hidden)

struct settings {
  _Atomic size_t limit; /* SNUG_LIMIT, or 0 */
  bool stats;           /* SNUG_STATS */
  bool huge_pages;      /* SNUG_HUGE_PAGES */
};

extern struct settings settings;

/* A set-uid program has none. */
void settings_read(char **environment);

#pragma GCC visibility pop

#endif
