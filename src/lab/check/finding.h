/* A fault, with a short trace that shows it and all the evidence on it. */
#ifndef SNUG_LAB_CHECK_FINDING_H
#define SNUG_LAB_CHECK_FINDING_H

#include "inspection.h"
#include "mode.h"
#include "spectrum.h"
#include "trace/build.h"

typedef enum finding_severity {
  SEVERITY_FAILS_TRACES, /* the course's, or those that the user named */
  SEVERITY_FAULT,
  SEVERITY_ADVICE, /* waste, or a limit that may not matter to the course */
} finding_severity;

typedef struct finding {
  finding_severity severity;
  check_mode mode;
  unsigned bits;
  char *discovery; /* where it first showed, such as `line 12 of short1.rep` */
  trace *reproducer;
  trial *failure;   /* on the reproducer, with its culprit's stack if it has one */
  symbols *names;   /* of the build that the failure ran */
  spectrum *passes; /* of the shorter traces that did not fail */

  /* Each of these is NULL where there is nothing to say. */
  trial *journal;         /* the failure again, with every access */
  violation *violation;   /* the first thing in the heap that is wrong by its own layout */
  trial *without_realloc; /* passed, with each realloc done as a malloc, a copy and a free */
  trial *last_touch;      /* for a fault with no line: its culprit is the call's last access */
  trial *origin;          /* its culprit wrote `bad_word` */
  trial *decisive_read;   /* of unwritten memory, on which the fault depends */
  trial *complaint;       /* of the solution's own checker, before the fault */

  /* Events of the journal, or NULL. */
  const job_event *bad_write; /* of `bad_word` */
  const job_event *search;    /* the failing call's most frequent read */
  const job_event *copy;      /* its copy; or if that is too short, the read that gave its length */

  job_access bad_word; /* the read that led to a crash or a loop, if that is plain to see */
  bool follows_size;   /* that word is a size, and was used as an address */
  bool is_stuck;       /* a loop keeps reading a sound tag, and takes no step by it */
  bool grows_to_move;  /* the heap ran out, and had grown mostly for blocks that realloc moved */
  bool has_lost_tag;   /* that word was written by the call that returned the payload around it */
  bool cuts_pointer;   /* the crash is at half of a pointer into the heap */
  bool passes_at_32_bits;
} finding;

/* Frees `other`, which is the same fault, and keeps where it was found if that matters more. */
void finding_absorb(finding *self, finding *other);

void finding_free(finding *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(finding, finding_free)

/* One of the failing call's reads of the heap, counting back from the last; NULL if it is older
 * than those that were kept. */
const job_access *finding_read(const finding *self, size_t age);

/* How many different words an endless loop keeps reading; 0 if they are many or none. */
size_t finding_loop_length(const finding *self);

#endif
