/* The figures of a snapshot that every form of report has, with their names. */
#ifndef SNUG_PROFILE_INSPECT_FIGURES_H
#define SNUG_PROFILE_INSPECT_FIGURES_H

#include "snapshot.h"

typedef enum figure_kind { FIGURE_BYTES, FIGURE_NUMBER, FIGURE_COUNTER } figure_kind;

typedef struct figure {
  const char *key; /* in JSON; those of snug_malloc_stats have its fields' names */
  const char *label, *meaning;
  figure_kind kind;
  size_t offset;
} figure;

/* The last has no key. */
extern const figure figures[];

static inline size_t figure_value(const figure *which, const snapshot *state) {
  return *(const size_t *)((const char *)state + which->offset);
}

#endif
