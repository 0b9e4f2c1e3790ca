/* The options that choose the region heap's strategies and settings. */
#ifndef SNUG_CLI_OPTIONS_STRATEGY_H
#define SNUG_CLI_OPTIONS_STRATEGY_H

#include "trace/strategies.h"

#include <glib.h>

/* --strategy NAME[,NAME]...|all, which may be repeated; --textbook; and a flag per setting. */
extern const GOptionEntry strategy_options[];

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
