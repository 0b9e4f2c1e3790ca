/* A heap profile, read from the drop-in's format and with its call stacks named. */
#ifndef SNUG_PROFILE_SITES_PROFILE_H
#define SNUG_PROFILE_SITES_PROFILE_H

#include "profile/stacks/symbolizer.h"

typedef enum measure {
  MEASURE_PEAK,      /* held when the heap was at its largest */
  MEASURE_LIVE,      /* held at the end, or now */
  MEASURE_ALLOCATED, /* ever */
  MEASURE_GROWTH,    /* of what is held, since an earlier profile */
  MEASURES
} measure;

/* As in options and in JSON. */
extern const char *const measure_names[MEASURES];

typedef struct profile_stack {
  uint32_t caller; /* in the call tree */
  struct profile_amount amounts[MEASURES];
} profile_stack;

typedef struct heap_profile {
  struct profile_header header;
  char *command;            /* as a shell would take it */
  const call_tree *callers; /* the symbolizer's */
  GArray *stacks;           /* profile_stack, in the order of their first samples */
  struct profile_amount totals[MEASURES];
} heap_profile;

/* `data` is aligned as by malloc. With no symbolizer, the stacks are left unnamed. On failure,
 * returns NULL and sets `problem` to a constant string. */
heap_profile *profile_parse(const void *data, size_t size, symbolizer *names, const char **problem);
/* The same for a file. On failure, prints why. */
heap_profile *profile_load(const char *path, symbolizer *names);

void profile_free(heap_profile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(heap_profile, profile_free)

/* Fills in MEASURE_GROWTH. `earlier` is of the same process. */
void profile_compare(heap_profile *self, const heap_profile *earlier);

#endif
