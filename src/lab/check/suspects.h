/* Ranks the places that the evidence on a fault points to. */
#ifndef SNUG_LAB_CHECK_SUSPECTS_H
#define SNUG_LAB_CHECK_SUSPECTS_H

#include "finding.h"

typedef struct suspect {
  char *place;          /* such as "mm.c:12 in mm_free" */
  char *text;           /* of that line, or NULL */
  const char *function; /* "" for a macro */
  const char *reason;   /* a clause that follows the place */
} suspect;

/* Up to three, each in another function, the likeliest first. */
GArray *suspects_for(const finding *found);

#endif
