/* Lets a short option take its value from the rest of its word, as getopt does: -j2, or -vfx.rep.
 * GLib's parser would read those as groups of letters. */
#ifndef SNUG_CLI_OPTIONS_ATTACHED_H
#define SNUG_CLI_OPTIONS_ATTACHED_H

#include "cli/command.h"

/* A copy of a subcommand's words, its own name first, in which each such value is a word of its
 * own. */
GStrv detach_values(const command *chosen, char **words);

#endif
