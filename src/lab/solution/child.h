/* Runs a compiler or a runner under limits that stop accidents. */
#ifndef SNUG_LAB_SOLUTION_CHILD_H
#define SNUG_LAB_SOLUTION_CHILD_H

#include "sandbox.h"

#include <glib.h>
#include <stdint.h>

/* Of standard output and error together, and of any one file that a child writes. */
enum { CHILD_OUTPUT_LIMIT_MIB = 64 };

/* The exit status of a child that could not enter its sandbox, and so was not started. */
enum { CHILD_NOT_CONFINED = 125 };

typedef struct child_request {
  const char *const *arguments;
  const char *folder;    /* for its temporary files; one that has a job also works there */
  const sandbox *box;    /* or NULL */
  unsigned seconds;      /* after which SIGALRM ends it */
  uint64_t extra_memory; /* address space beyond what any child may have */
  int job;               /* a descriptor that it gets as JOB_DESCRIPTOR, or 0 */
  gboolean keeps_start;  /* of a long output, not its end */
  gboolean interactive;  /* it has the command's own terminal, and no limits */
} child_request;

/* Returns the wait status, and sets `output` to some lines of what it printed, safe to show. If it
 * cannot be started, returns -1 and `output` says why. May be called from several threads. */
int child_run(child_request request, char **output);

#endif
