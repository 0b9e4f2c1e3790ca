/* The process's profile: its call stacks, what each holds, and the sampled blocks that are live.
 * All its memory is mapped when it starts, and is touched only as it fills. */
#ifndef SNUG_SAMPLER_STORE_H
#define SNUG_SAMPLER_STORE_H

#include "../lock.h"
#include "unwind.h"

#pragma GCC visibility push(hidden)

/* No other lock is taken under it. */
extern struct lock store_lock;
/* NULL until the profile starts. `snug inspect` reads it from outside. */
extern _Atomic(struct profile_header *) store_profile;

/* `folder` is where to keep a copy, or NULL. Gives 0 or an errno. */
int store_start(size_t rate, const char *folder);

/* Counts a sampled block, which stands for so many blocks of its size. */
void store_add(const void *block, size_t bytes, double blocks, const struct call_stack *stack);

/* To call before the block is freed. False if it is no sampled block, which seldom takes a lock. */
bool store_remove(const void *block);

#pragma GCC visibility pop

#endif
