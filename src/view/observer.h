/* Fills in one run of a history by watching an allocator, one operation at a time. */
#ifndef SNUG_VIEW_OBSERVER_H
#define SNUG_VIEW_OBSERVER_H

#include "history.h"

#include "lab/check/tag_reader.h"
#include "trace/replay.h"

#include <snug/heap.h>

/* The address of a block for which the allocator gave NULL, as it may for a size of 0. */
#define NOWHERE (-1)

typedef struct observer observer;

/* How the heap is looked into. With neither, only the allocator's results are known. */
typedef struct heap_access {
  const snug_heap *heap;  /* a new one at the start of memlib */
  const tag_reader *tags; /* of a solution, which the caller keeps at the same operation */
} heap_access;

observer *observer_new(const heap_history *history, history_run *run, heap_access access,
                       size_t heap_size);
void observer_free(observer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(observer, observer_free)

/* To call after each op that went well, with the address of the block that it made, if any. */
void observer_step(observer *self, int64_t address, size_t heap_size);

/* Ends the run at a fault in the next op, and marks the blocks involved. If the caller has marked
 * an access, the block that holds it is marked too. */
void observer_fault(observer *self, const char *message, const replay_fault *fault);

#endif
