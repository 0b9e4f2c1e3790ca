/* What must hold of the pointers into a heap: the solution's variables, the heads of lists that it
 * keeps below its first block, and the links in the free blocks that those lead to. */
#ifndef SNUG_LAB_CHECK_LINK_RULES_H
#define SNUG_LAB_CHECK_LINK_RULES_H

#include "inspection.h"

/* Each leads to the start of a block, a link to that of a free one, and links agree both ways.
 * Sound solutions keep stale pointers too, so one counts only if a later call follows it. NULL if
 * all is well. */
violation *link_rules_check(const inspection *look);

/* Whether any pointer leads to this free block. */
bool link_rules_is_listed(const inspection *look, const tagged_block *block);

/* For each of a block's links, adds how many lists have a first block that goes on by that link. */
void link_rules_count_onward(const inspection *look, unsigned counts[LINKS_PER_BLOCK]);

/* Names a variable or a link that leads to the block, for the caller to free; or NULL. */
char *link_rules_name_pointer(const inspection *look, const tagged_block *block);

#endif
