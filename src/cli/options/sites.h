/* The options that say how call sites are found and listed. */
#ifndef SNUG_CLI_OPTIONS_SITES_H
#define SNUG_CLI_OPTIONS_SITES_H

#include "profile/stacks/wrappers.h"

/* --wrapper NAME and --keep-wrappers. */
extern const GOptionEntry wrapper_options[];
extern wrapper_rules wrappers_option;

/* --top N. */
extern const GOptionEntry top_options[];
extern uint64_t top_option;

#endif
