/* A fault, with a short trace that shows it and all the evidence on it. */
#ifndef SNUG_LAB_CHECK_FINDING_H
#define SNUG_LAB_CHECK_FINDING_H

#include "mode.h"
#include "trace/build.h"

typedef struct finding {
  check_mode mode;
  unsigned bits;
  char *discovery; /* where it first showed, such as `line 12 of short1.rep` */
  trace *reproducer;
  trial *failure; /* on the reproducer, with its culprit's stack if it has one */

  /* Each of these is NULL where there is nothing to say. */
  trial *last_touch;    /* for a fault with no line: its culprit is the call's last access */
  trial *origin;        /* its culprit wrote `bad_word` */
  trial *decisive_read; /* of unwritten memory, on which the fault depends */
  trial *complaint;     /* of the solution's own checker, before the fault */

  job_access bad_word; /* the read that led to a crash or a loop, if that is plain to see */
  bool has_lost_tag;   /* that word was written by the call that returned the payload around it */
  bool cuts_pointer;   /* the crash is at half of a pointer into the heap */
  bool passes_at_32_bits;
} finding;

/* Gathers the evidence on a failure that the mode has shown. NULL if it does not happen again. */
finding *finding_new(check_mode mode, const trial *failure, bool shrinks);

void finding_free(finding *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(finding, finding_free)

/* One of the failing call's reads of the heap, counting back from the last; NULL if it is older
 * than those that were kept. */
const job_access *finding_read(const finding *self, size_t age);

/* How many different words an endless loop keeps reading; 0 if they are many or none. */
size_t finding_loop_length(const finding *self);

#endif
