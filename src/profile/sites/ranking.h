/* Ranks a profile's call sites. A call site is a place in the code, whichever way it was reached.
 */
#ifndef SNUG_PROFILE_SITES_RANKING_H
#define SNUG_PROFILE_SITES_RANKING_H

#include "profile.h"

typedef struct ranked_site {
  struct profile_amount amount;
  uint32_t caller;     /* of the site's stack that has the most bytes */
  double caller_bytes; /* those bytes */
} ranked_site;

/* An array of ranked_site: those with more than 0 bytes, the largest first. */
GArray *rank_sites(const heap_profile *profile, measure which);

#endif
