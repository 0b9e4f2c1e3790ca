/* Adds an allocator's run to a history. */
#ifndef SNUG_CLI_VIEW_CAPTURE_H
#define SNUG_CLI_VIEW_CAPTURE_H

#include "history.h"

#include "cli/solution/trial.h"
#include "cli/strategies.h"

/* Replays the trace. Returns false, having said why, if snug itself lacks the memory. */
bool capture_strategy(heap_history *history, strategy_choice choice, const lab_rules *rules);

/* From the steps that trial_record kept of a user's mm.c. */
void capture_trial(heap_history *history, const trial *record, const char *name);

#endif
