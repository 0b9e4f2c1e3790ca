/* Makes a history by running allocators on a trace. */
#ifndef SNUG_VIEW_CAPTURE_H
#define SNUG_VIEW_CAPTURE_H

#include "history.h"

#include "lab/check/tag_reader.h"
#include "trace/strategies.h"

typedef struct capture_plan {
  const trace *source;
  const lab_rules *rules;
  const GArray *strategies; /* of strategy_choice */
  uint64_t heap_limit;      /* for the strategies; 0 for an ample one */
  const trial *record;      /* what trial_record kept of a user's mm.c, or NULL */
  const char *record_path;  /* of that mm.c */
  tag_reader *tags;         /* for the record, or NULL */
  size_t opening;           /* the moment to open at; 0 for the first fault, or else the peak */
} capture_plan;

/* `shares` is as for history_new. Returns NULL, having said why, if snug itself fails. */
heap_history *capture(const capture_plan *plan, size_t shares);

#endif
