/* Fills in one run of a history by watching an allocator, one operation at a time. */
#ifndef SNUG_VIEW_OBSERVER_H
#define SNUG_VIEW_OBSERVER_H

#include "history.h"

#include "trace/replay.h"

#include <snug/heap.h>

/* The address of a block for which the allocator gave NULL, as it may for a size of 0. */
#define NOWHERE (-1)

typedef struct observer observer;

/* `heap` is a new heap at the start of memlib, or NULL for an allocator of which only the results
 * are known. */
observer *observer_new(const heap_history *history, history_run *run, const snug_heap *heap,
                       size_t heap_size);
void observer_free(observer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(observer, observer_free)

/* To call after each op that went well, with the address of the block that it made, if any. */
void observer_step(observer *self, int64_t address, size_t heap_size);

/* Ends the run at a fault in the next op, and marks the blocks involved. If the caller has marked
 * an access, the block that holds it is marked too. */
void observer_fault(observer *self, const char *message, const replay_fault *fault);

#endif
