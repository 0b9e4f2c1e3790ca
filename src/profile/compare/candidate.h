/* The allocators that a command can be raced under, and what their runs came to. */
#ifndef SNUG_PROFILE_COMPARE_CANDIDATE_H
#define SNUG_PROFILE_COMPARE_CANDIDATE_H

#include "measurement.h"

typedef struct candidate {
  char *name;
  char *library;     /* the file whose malloc the command gets */
  GStrv environment; /* in which the command gets it */

  GArray *samples[METRIC_COUNT]; /* of doubles: one per timed run */
  /* Against the first run under the C library. Warm-up runs count too. */
  bool status_differs, output_differs;
  int wait_status; /* of a run that differs, if any does */
} candidate;

/* Returns the program's C library, then snug and the installed peers, then the libraries in
 * `extra`, each verified to serve the malloc of the program at `path`. `only` names those of snug
 * and the peers that are wanted. Either list may be NULL. On failure, prints why and returns NULL.
 */
GPtrArray *candidates_find(const char *path, char **only, char **extra);

#endif
