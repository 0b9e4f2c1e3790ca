/* The ways in which `snug check` runs a solution. Each mode shows one family of faults. */
#ifndef SNUG_LAB_CHECK_MODE_H
#define SNUG_LAB_CHECK_MODE_H

#include "lab/solution/trial.h"

/* In the order in which they are tried: what a course's driver would notice comes first. */
typedef enum mode_kind {
  MODE_PROBED,    /* every access is followed, for as long as that is quick */
  MODE_OPTIMIZED, /* as it is scored */
  MODE_STRAY,     /* it must not write outside the heap, even where that does no harm */
  MODE_UNWRITTEN, /* twice, with different values in the memory that it never wrote */
  MODE_RESTARTED, /* twice in one process, with mm_init between */
  MODE_OVERREAD,  /* realloc must not read far past its block */
  MODE_CHECKER,   /* its own mm_checkheap follows each call */
  MODE_COUNT
} mode_kind;

typedef struct check_mode {
  mode_kind kind;
  solution *subject;
  uint64_t heap_limit;    /* 0 for each trace's own */
  bool has_short_timeout; /* quick, but may take a slow call for a loop */
  bool is_brief;          /* the probes follow less of a long trace */
  bool runs_twice;        /* as a driver does, with mm_init between */
  double time_limit;      /* in seconds, for the optimized build on one trace; 0 for none */
} check_mode;

/* The processor time that the command and its finished children have taken, in seconds. A limit on
 * this gives the same report on a busy machine as on an idle one. */
double mode_work_seconds(void);

/* The request that the mode makes of the runner. */
job_request mode_request(check_mode self, const trace *source);

/* A trial that has a fault if the mode shows one. */
trial *mode_examine(check_mode self, const trace *source);

/* A probed trial that has kept its journal. */
trial *mode_journal(check_mode self, const trace *source);

/* Whether the solution has an mm_checkheap, and the trace is short enough for it. */
bool mode_has_checker(check_mode self, const trace *source);

/* Whether the mode can show anything on a trace that gave `probed` under MODE_PROBED. */
bool mode_applies(check_mode self, const trial *probed);

/* A trial whose culprit is a read of unwritten memory on which the result of `plain` depends, or
 * NULL if there is none. */
trial *mode_find_decisive_read(check_mode self, const trial *plain);

#endif
