/* Divides a solution's heap, at a trace's peak, into payload, overhead, holes and unused top. */
#ifndef SNUG_LAB_COACH_WASTE_H
#define SNUG_LAB_COACH_WASTE_H

#include "lab/solution/trial.h"

/* Blocks of one size. The meaning of `bytes` depends on the table. */
typedef struct tally {
  int64_t size, count, bytes;
} tally;

typedef struct waste {
  const trial *run;
  int64_t overhead, holes, top;
  /* Of tally: the overhead of the blocks that are live at the peak, and the holes after them. */
  GTree *overheads, *holes_after;
} waste;

/* The trial must have passed, and kept its steps. */
waste waste_measure(const trial *run);

/* Frees the tables of a `waste`. */
void waste_clear(void *self);

#endif
