/* Takes the calling thread's call stack, with no need of frame pointers. */
#ifndef SNUG_SAMPLER_UNWIND_H
#define SNUG_SAMPLER_UNWIND_H

#include "format.h"
#include "object.h"

#pragma GCC visibility push(hidden)

enum {
  /* More: deeper stacks keep their outermost frames, for more of the thread's own stack. */
  STACK_FRAMES = 128,
  STACK_OBJECTS = 12
};

/* The innermost frame comes first. Frames are as in format.h, and name the objects in here. */
struct call_stack {
  size_t depth, object_count;
  uint64_t hash;
  struct object objects[STACK_OBJECTS];
  uint64_t frames[STACK_FRAMES];
};

/* Leaves out the allocator's own frames, and stops at code that has no call frame information.
 * The caller must hold no lock, since finding an object may take the loader's. */
void unwind(struct call_stack *stack);

/* Fills in an object's record, with `link` as the way to read a symbolic link into a string. */
void unwind_describe(const struct object *object, struct profile_object *record,
                     void (*link)(const char *path, char *text, size_t size));

#pragma GCC visibility pop

#endif
