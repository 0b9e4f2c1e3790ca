/* The runner is the process in which a user's mm.c runs. The command compiles it on demand, for 64
 * or 32 bits, so it needs only libc. These are the parts that its files share. */
#ifndef SNUG_LAB_RUNNER_RUNNER_H
#define SNUG_LAB_RUNNER_RUNNER_H

#include "job.h"

extern job_request runner_request;
extern job_outcome *runner_outcome;

/* library.c: the solution's shared object. */

typedef struct library {
  void (*init)(void); /* its real type depends on the generation */
  void *(*malloc)(size_t size);
  void (*free)(void *pointer);
  void *(*realloc)(void *pointer, size_t size);
  void *(*calloc)(size_t count, size_t size); /* this and the rest may be NULL */
  void (*checkheap)(void);
  const char *const *team;
} library;

/* Ends the process if the solution does not load. */
library library_load(const char *path);

/* The place of the call that returns to `address`, or 0 if that is not in the solution. */
uint32_t library_place(const void *address);

/* The frames of the current call stack that are in the solution. */
void library_stack(job_stack *stack);

void library_copy_globals(unsigned char copy[JOB_GLOBALS_SIZE]);

/* watchdog.c: every way in which a run ends. */

/* Turns a crash, an exit, a flood and a call that does not return into a verdict. */
void watchdog_start(void);

/* A timed run reports no progress, so only the command's limit on the whole run applies. */
void watchdog_allow_long_calls(void);

_Noreturn void runner_finish(job_verdict verdict);
_Noreturn void runner_fail(job_verdict verdict, const char *message);

/* Does nothing: `snug check --gdb` sets its breakpoint here. */
void runner_pause(void);

#endif
