/* Makes a film's run by watching an allocator, one operation at a time. */
#ifndef SNUG_CLI_VIEW_CAMERA_H
#define SNUG_CLI_VIEW_CAMERA_H

#include "film.h"

#include "trace/replay.h"

#include <snug/heap.h>

/* The address of a block for which the allocator gave NULL, as it may for a size of 0. */
#define NOWHERE (-1)

typedef struct camera camera;

/* `heap` is a new heap at the start of memlib, or NULL for an allocator of which only the results
 * are known. */
camera *camera_new(const film *reel, film_run *run, const snug_heap *heap, size_t heap_size);
void camera_free(camera *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(camera, camera_free)

/* To call after each op that went well, with the address of the block that it made, if any. */
void camera_step(camera *self, int64_t address, size_t heap_size);

/* Ends the run at a fault in the next op, and marks the blocks involved. One of them is that
 * which holds the run's first mark, if the caller has made one. */
void camera_fault(camera *self, const char *message, const replay_fault *fault);

#endif
