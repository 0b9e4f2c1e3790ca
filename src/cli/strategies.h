/* The region heap's strategies and settings by name. */
#ifndef SNUG_CLI_STRATEGIES_H
#define SNUG_CLI_STRATEGIES_H

#include <glib.h>
#include <snug/heap.h>
#include <stdbool.h>

/* --strategy NAME[,NAME]...|all, which may be repeated; --textbook; and a flag per setting. */
extern const GOptionEntry strategy_options[];

typedef struct strategy_choice {
  const char *name;
  snug_heap_config config; /* with the strategy and its settings; the caller sets the alignment */
  bool is_linear;          /* a call takes time in proportion to the number of blocks */
} strategy_choice;

/* Whether --strategy was given. */
bool strategies_named(void);

/* Whether any of those options was given. */
bool strategies_requested(void);

/* The chosen settings by their flags' names, with ", " between; NULL if there is none. */
char *strategies_settings_text(void);

/* An array of the strategy_choice that the options ask for; `fallback` stands in for a missing
 * --strategy. If the options contradict each other, prints why and returns NULL. */
GArray *strategies_chosen(const char *fallback);

#endif
