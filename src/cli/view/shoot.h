/* Adds an allocator's run to a film. */
#ifndef SNUG_CLI_VIEW_SHOOT_H
#define SNUG_CLI_VIEW_SHOOT_H

#include "film.h"

#include "cli/solution/trial.h"
#include "cli/strategies.h"

/* Replays the trace. Returns false, having said why, if snug itself lacks the memory. */
bool shoot_strategy(film *reel, strategy_choice choice, const lab_rules *rules);

/* From the steps that trial_record kept of a user's mm.c. */
void shoot_trial(film *reel, const trial *record, const char *name);

#endif
