/* A set of blocks that a scenario builds and frees, and what that does to resident memory. */
#ifndef SNUG_TESTS_MALLOC_PLAN_H
#define SNUG_TESTS_MALLOC_PLAN_H

#include "churn.h"
#include "process.h"

extern void **blocks;
extern size_t count;

/* Turns huge pages off, so that pages can be counted, and notes what is resident now. */
void note_resident(void);
/* How much more is resident since then. */
size_t growth(void);

/* Plans for about `bytes` in blocks of these sizes, and notes what is resident without them. */
void plan(size_t bytes, size_t least, size_t most);
size_t planned_size(uint64_t *state);

/* These two can be a thread's whole work. Blocks are filled with ones. */
void *allocate_all(void *unused);
void *free_all(void *unused);
/* The survivors are drawn at random. */
void free_all_but(size_t one_in);
void shuffle(void);

/* Allocates and frees one small block, again and again. */
void make_calls(size_t frees);

/* Runs `job` in `threads` threads, which then sleep for good. */
void leave_to_sleepers(size_t threads, void *(*job)(void *));

#endif
