/* What the user has chosen, in the environment or by a call. */
#ifndef SNUG_SETTINGS_H
#define SNUG_SETTINGS_H

#include "base.h"

struct settings {
  _Atomic size_t limit;          /* SNUG_LIMIT, or 0 */
  _Atomic size_t trim_threshold; /* mallopt's: only malloc_trim takes an arena below it */
  _Atomic size_t sample_rate;    /* 0 until the profile has started */
  size_t profile_rate;           /* SNUG_PROFILE_RATE, or 0 */
  const char *profile_folder;    /* SNUG_PROFILE_DIR, or NULL */
  bool profile;                  /* SNUG_PROFILE */
  bool stats;                    /* SNUG_STATS */
  bool huge_pages;               /* SNUG_HUGE_PAGES */
};

extern struct settings settings;

/* A set-uid program has none. */
void settings_read(char **environment);

#endif
