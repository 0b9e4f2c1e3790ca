/* Runs a command many times under each candidate, in rounds. */
#ifndef SNUG_PROFILE_COMPARE_RACE_H
#define SNUG_PROFILE_COMPARE_RACE_H

#include <glib.h>
#include <stdbool.h>

typedef struct race_plan {
  char **arguments;
  int warmups;
  int runs; /* that are timed; 0 for as many as fit a few seconds */
} race_plan;

/* Fills in each candidate's results. On failure, prints why and returns false. */
bool race_run(GPtrArray *candidates, race_plan plan);

#endif
