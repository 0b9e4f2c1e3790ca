/* A lens is one way of running a solution, which shows one family of faults. */
#ifndef SNUG_CLI_CHECK_LENS_H
#define SNUG_CLI_CHECK_LENS_H

#include "cli/solution/trial.h"

/* In the order in which they are tried: what a course's driver would notice comes first. */
typedef enum lens_kind {
  LENS_PROBED,    /* every access is followed, for as long as that is quick */
  LENS_OPTIMIZED, /* as it is scored */
  LENS_UNWRITTEN, /* twice, with different values in the memory that it never wrote */
  LENS_RESTARTED, /* twice in one process, with mm_init between */
  LENS_OVERREAD,  /* realloc must not read far past its block */
  LENS_CHECKER,   /* its own mm_checkheap follows each call */
  LENS_COUNT
} lens_kind;

typedef struct lens {
  lens_kind kind;
  solution *subject;
  uint64_t heap_limit; /* 0 for each trace's own */
  bool is_hasty;       /* a loop is given up on so soon that it may have been an honest one */
} lens;

/* The request that the lens makes of the runner. */
job_request lens_request(lens self, const trace *source);

/* A trial that has a fault if the lens shows one. */
trial *lens_examine(lens self, const trace *source);

/* Whether the lens can show anything on a trace that gave `probed` under LENS_PROBED. */
bool lens_applies(lens self, const trial *probed);

/* A trial whose culprit is a read of unwritten memory on which the result of `natural` depends, or
 * NULL if there is none. */
trial *lens_find_decisive_read(lens self, const trial *natural);

#endif
