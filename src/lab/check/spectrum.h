/* Compares the code that a failing trace runs with the code that passing traces run. */
#ifndef SNUG_LAB_CHECK_SPECTRUM_H
#define SNUG_LAB_CHECK_SPECTRUM_H

#include "lab/solution/trial.h"

/* For each place, the number of passing trials that ran it. */
typedef GHashTable spectrum;

spectrum *spectrum_new(void);

/* Counts the trial if it was probed and passed. */
void spectrum_add(spectrum *self, const trial *run);

/* The places that the failure ran, as uint32_t, from the one that the fewest passing trials ran.
 * Those that all of them ran are left out. */
GArray *spectrum_rank(spectrum *self, const trial *failure);

#endif
