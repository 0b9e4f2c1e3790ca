/* The solution's shared object, inside the runner. */
#ifndef SNUG_LAB_RUNNER_LIBRARY_H
#define SNUG_LAB_RUNNER_LIBRARY_H

#include "job.h"

typedef struct library {
  void *handle;
  void (*init)(void); /* its real type depends on the generation */
  void *(*malloc)(size_t size);
  void (*free)(void *pointer);
  void *(*realloc)(void *pointer, size_t size); /* this and the rest may be NULL */
  void *(*calloc)(size_t count, size_t size);
  void (*checkheap)(void);
  const char *const *team;
  bool needs_reloading, has_fixed_heap; /* as mm_adapter.h has them */
} library;

/* Ends the process if the solution does not load. */
library library_load(const char *path);

/* Gives its variables their first values again. */
void library_reload(library *self, const char *path);

/* The place of the call that returns to `address`, or 0 if that is not in the solution. */
uint32_t library_place(const void *address);

/* The frames of the current call stack that are in the solution. */
void library_stack(job_stack *stack);

void library_copy_globals(unsigned char copy[JOB_GLOBALS_SIZE]);

#endif
