/* Appends events to this process's spool. Nothing here calls malloc or changes errno. */
#ifndef SNUG_PROFILE_RECORDER_WRITER_H
#define SNUG_PROFILE_RECORDER_WRITER_H

#include <stdbool.h>

#include "../../malloc/sampler/unwind.h"
#include "spool.h"

/* Takes the lock that puts the threads' events in one order, and makes the spool if this process
 * has none. Returns false, without the lock, if the process is not being recorded. */
bool writer_lock(void);
void writer_unlock(void);

/* With the lock held. If the spool cannot grow, its header says why and recording ends. */
void writer_append(spool_event event);

/* Takes the caller's stack, or leaves it empty if none is wanted. The lock must not be held. */
void writer_take_stack(struct call_stack *stack);
/* With the lock held: says that the next request comes from that stack. */
void writer_append_stack(const struct call_stack *stack);

#endif
