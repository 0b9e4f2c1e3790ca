/* Mappings of destroyed heaps, kept for the next ones, which then need no system call and no page
 * fault. A program that makes a heap for each request or frame would otherwise spend most of the
 * heap's time on those.
 *
 * A spare's pages are in memory whether its new heap needs them or not. So they count against the
 * process's allowance until that heap settles the loan, by outgrowing them or by giving them up. */
#ifndef SNUG_OS_HEAP_SPARES_H
#define SNUG_OS_HEAP_SPARES_H

#include "mapping.h"

/* Gives a spare on loan, if there is one with a size in this range. */
struct mapping snug_spare_take(size_t least, size_t most);
void snug_spare_settle(size_t loan);

/* Keeps the start of a mapping if the allowance has room, and drops the rest. */
void snug_spare_offer(struct mapping mapping);

#endif
