/* The region heap's strategies by name. */
#ifndef SNUG_TRACE_STRATEGIES_H
#define SNUG_TRACE_STRATEGIES_H

#include <snug/heap.h>

/* How many blocks a search may visit. */
typedef enum search_cost {
  SEARCH_FEW,      /* a constant number, or a logarithmic one */
  SEARCH_ONE_LIST, /* a size class's whole list, which is short on most traces */
  SEARCH_ALL,      /* every block, or every free one */
} search_cost;

typedef struct named_strategy {
  const char *name;
  const snug_strategy *strategy;
  search_cost cost;
} named_strategy;

/* From the simplest to the default. Ends in a row with no name. */
extern const named_strategy strategy_table[];

/* A strategy with the settings that it is to run under. */
typedef struct strategy_choice {
  const char *name;
  snug_heap_config config; /* with the strategy and its settings; the caller sets the alignment */
  search_cost cost;
} strategy_choice;

#endif
