/* The region heap's strategies by name. */
#ifndef SNUG_TRACE_STRATEGIES_H
#define SNUG_TRACE_STRATEGIES_H

#include <snug/heap.h>
#include <stdbool.h>

typedef struct named_strategy {
  const char *name;
  const snug_strategy *strategy;
  bool is_linear; /* a call takes time in proportion to the number of blocks */
} named_strategy;

/* From the simplest to the default. Ends in a row with no name. */
extern const named_strategy strategy_table[];

/* A strategy with the settings that it is to run under. */
typedef struct strategy_choice {
  const char *name;
  snug_heap_config config; /* with the strategy and its settings; the caller sets the alignment */
  bool is_linear;          /* a call takes time in proportion to the number of blocks */
} strategy_choice;

#endif
