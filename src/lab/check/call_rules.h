/* Mistakes within one call, which the heap no longer shows plainly once the call has returned. Each
 * function takes the heap as it was before the call, and returns NULL if it finds nothing. */
#ifndef SNUG_LAB_CHECK_CALL_RULES_H
#define SNUG_LAB_CHECK_CALL_RULES_H

#include "inspection.h"

/* mm_init writes past the heap's end; or the call misses an epilogue, writes a footer too early, or
 * hands out a block that is too small or in use. */
violation *call_rules_check(const inspection *before);

/* The read that the call makes most often: that of its search. NULL if it reads nothing. */
const job_event *call_rules_search(const snapshot *before);

#endif
