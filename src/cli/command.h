/* What a subcommand is. Each has a file of its own and a row in main.c's table. */
#ifndef SNUG_CLI_COMMAND_H
#define SNUG_CLI_COMMAND_H

#include "io/status.h"

#include <glib.h>
#include <stdbool.h>

enum { MAX_OPTION_LISTS = 10 };

typedef struct command {
  const char *name;
  const char *operands; /* for the usage line, such as "[TRACE|DIR]..." */
  const char *summary;  /* one line, with no full stop */
  const char *details;  /* ends --help: what else to know, then "Examples:" */
  /* Lists that end in G_OPTION_ENTRY_NULL, so that subcommands can share some. */
  const GOptionEntry *options[MAX_OPTION_LISTS];
  unsigned min_operands;
  unsigned max_operands; /* 0 for any number */
  bool takes_program;    /* the first operand ends snug's own options */
  /* Called with the options parsed. `operands` ends in NULL. Returns the exit status. */
  int (*run)(char **operands);
} command;

extern const command check_command;
extern const command compare_command;
extern const command convert_command;
extern const command gen_command;
extern const command grade_command;
extern const command inspect_command;
extern const command profile_command;
extern const command record_command;
extern const command run_command;
extern const command score_command;
extern const command size_command;
extern const command view_command;

#endif
