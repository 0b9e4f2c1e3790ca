/* The design choices of a working solution, as small traces show them. */
#ifndef SNUG_LAB_COACH_HABITS_H
#define SNUG_LAB_COACH_HABITS_H

#include "lab/solution/solution.h"

/* A size is 0 if it could not be told. */
typedef struct habits {
  bool has_lists;        /* it keeps pointers in its heap */
  bool has_used_footers; /* a footer on blocks that are in use */
  bool copies_always;    /* realloc moves even a block that has a free one above it */
  int64_t least_block;   /* the room that a request for one byte takes */
  int64_t growth_step;   /* of the heap, for a small request */
} habits;

/* The request that `growth_step` is for. */
enum { HABITS_SMALL_REQUEST = 200 };

habits habits_of(solution *subject);

#endif
