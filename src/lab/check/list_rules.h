/* Mistakes in how one call lists and unlists free blocks. Each function takes the heap as it was
 * before the call, and returns NULL if it finds nothing. */
#ifndef SNUG_LAB_CHECK_LIST_RULES_H
#define SNUG_LAB_CHECK_LIST_RULES_H

#include "inspection.h"

/* The call lists a block that is listed already, or unlists one twice. */
violation *list_rules_check(const inspection *before);

/* For the call that failed: it takes a free block off a list that the block is not on. */
violation *list_rules_check_last(const inspection *before);

#endif
