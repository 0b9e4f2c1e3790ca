/* Follows each access that a solution makes, if it was compiled with probes. */
#ifndef SNUG_LAB_RUNNER_PROBE_H
#define SNUG_LAB_RUNNER_PROBE_H

#include "job.h"

typedef enum probe_kind {
  PROBE_READ,
  PROBE_COPY, /* a read whose bytes are only moved, so that their values decide nothing */
  PROBE_WRITE
} probe_kind;

/* Comes before the access. `caller` is the return address in the solution. */
void probe_access(const void *address, size_t size, probe_kind kind, const void *caller);

/* Brackets a call of the solution: mm_init, or the op that `run` is at. The second ends the
 * process if the call did harm. */
void probe_enter(const replay *run, bool is_init);
void probe_leave(replay *run, bool has_fixed_heap);

/* Tells the probes of the block that the replay has accepted and filled. */
void probe_adopt(const replay_block *block);

/* Whether the request's work limit is spent. */
bool probe_is_at_work_limit(void);

#endif
