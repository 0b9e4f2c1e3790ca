/* The bytes in live and cached blocks over the whole process, for the limit and the peak. Arenas
 * add to it in steps while there is no limit. */
#ifndef SNUG_USAGE_H
#define SNUG_USAGE_H

#include "report.h"
#include "settings.h"

struct usage {
  _Alignas(128) _Atomic size_t bytes;
  _Atomic size_t peak;
  _Atomic size_t refusals; /* requests that failed while there was a limit */
};

extern struct usage usage;

static SNUG_HOT bool usage_is_limited(void) {
  return unlikely(relaxed_load(&settings.limit));
}

static SNUG_HOT bool usage_allows(size_t more) {
  return !usage_is_limited() || relaxed_load(&usage.bytes) + more <= relaxed_load(&settings.limit);
}

/* A decrease is given as its wrapped negative. */
void usage_add(size_t bytes);

#endif
