/* What must hold of a heap's boundary tags. */
#ifndef SNUG_LAB_CHECK_TAG_RULES_H
#define SNUG_LAB_CHECK_TAG_RULES_H

#include "inspection.h"

/* The blocks cover the heap, each footer and flag agrees with its header, and each live payload has
 * a used block that holds it. NULL if so. */
violation *tag_rules_check(const inspection *look);

#endif
