/* The result of a race, in each of its forms. `field` holds contenders, with glibc first. */
#ifndef SNUG_CLI_COMPARE_STANDINGS_H
#define SNUG_CLI_COMPARE_STANDINGS_H

#include "contender.h"

#include <stdio.h>

void standings_table(FILE *stream, const GPtrArray *field);
void standings_markdown(FILE *stream, const GPtrArray *field);
void standings_json(FILE *stream, const GPtrArray *field, char **arguments);

/* Says on standard error what makes the figures less than they seem. Returns whether the command
 * behaved otherwise under some allocator than it steadily does under glibc. */
bool standings_notes(const GPtrArray *field);

#endif
