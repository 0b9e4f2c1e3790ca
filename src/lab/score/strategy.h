/* Fills in a scorecard for one of the region heap's strategies. */
#ifndef SNUG_LAB_SCORE_STRATEGY_H
#define SNUG_LAB_SCORE_STRATEGY_H

#include "scorecard.h"

#include "trace/strategies.h"

/* Verifies and times each trace. Returns NULL, having said why, if snug itself lacks the memory. */
scorecard *strategy_score(strategy_choice choice, const GPtrArray *traces, const lab_rules *rules,
                          const lab_settings *settings);

/* The same in a fraction of the time: nothing is verified, and each trace is timed once. */
scorecard *strategy_estimate(strategy_choice choice, const GPtrArray *traces,
                             const lab_rules *rules, const lab_settings *settings);

#endif
