/* Says what most of a process's resident memory is. */
#ifndef SNUG_PROFILE_INSPECT_VERDICT_H
#define SNUG_PROFILE_INSPECT_VERDICT_H

#include "snapshot.h"

typedef enum memory_use {
  USE_LIVE,
  USE_FRAGMENTATION, /* free bytes in pages that also hold live blocks */
  USE_RETAINED,      /* free memory that is kept for reuse */
  USE_OUTSIDE,       /* not the heap's */
  MEMORY_USES
} memory_use;

typedef struct memory_verdict {
  size_t bytes[MEMORY_USES], total; /* resident */
  memory_use largest;
  const char *name; /* of that use, for JSON */
} memory_verdict;

memory_verdict memory_judge(const snapshot *state);

/* Two lines: the verdict, and what to do next. The caller frees it. */
char *memory_explain(const snapshot *state);

#endif
