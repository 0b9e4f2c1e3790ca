/* fork. Before it, every lock is frozen, so that the child gets a heap in which nobody is at work.
 *
 * A thread that has waited too long goes on all the same (see lock.h), and may be inside an arena
 * at the moment of the fork. The child then gives that arena's areas up: their blocks stay valid
 * and may be freed, but most are not reused. */
#ifndef SNUG_FORK_H
#define SNUG_FORK_H

#include "lock.h"

/* Guards the start of the process, the number of arenas, and how many threads each has. */
extern struct lock threads_lock;

void fork_register(void);

/* Other libraries' fork handlers may allocate before ours has run in the child. So a thread that is
 * forking has no cache, and calls this first. */
void fork_finish_if_child(void);

#endif
