/* The checker of the whole heap, which only the checked build has. */
#ifndef SNUG_CHECK_H
#define SNUG_CHECK_H

#include "arena.h"

/* With the lock held. Aborts, naming the claim that does not hold. */
void arena_check(struct arena *arena);

#endif
