/* The default strategy. It has two forms, of which a build compiles one:
 *
 *   full.c    bins, and slabs for the small sizes in demand: the least memory and time
 *   small.c   32 lists, and a tag on every block: the least code and the shortest worst case
 *
 * Each is the engine over its index. Each also defines malloc, free and realloc, so that
 * a heap with no special needs reaches the engine without a dispatch. */
#ifndef SNUG_DEFAULT_H
#define SNUG_DEFAULT_H

#include "../strategy.h"

extern const struct policy snug_default_policy;

/* That policy, with the methods for the walk and the checker. Only they refer to this
 * table, so that a program that calls neither links neither. */
extern const snug_strategy snug_default_strategy;

/* Whether the small form makes plain heaps by itself. Annotations need the general calls. */
#if SNUG_SMALL && !defined(SNUG_ASAN) && !defined(SNUG_VALGRIND)
#define SNUG_HAS_PLAIN_INIT 1
#else
#define SNUG_HAS_PLAIN_INIT 0
#endif

#endif
