/* An output file that appears whole or not at all. */
#ifndef SNUG_CLI_OUTPUT_H
#define SNUG_CLI_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* -o FILE and --force, and what they were given. */
extern const GOptionEntry output_options[];
extern char *output_path;
extern gboolean output_force;

typedef struct output {
  FILE *stream; /* to write to; output_commit checks it for errors */
  char *path;
  char *draft; /* the temporary file beside `path`; NULL for a device, a pipe or stdout */
} output;

/* Notes that the command reads this file, or standard input for "-". If -o names it too, by any
 * path, it is not overwritten even with --force; NULL lifts that. */
void output_protect(const char *input);

/* A `path` of NULL or "-" is standard output, and one that ends in ".gz" is compressed. Refuses
 * a file that exists, unless --force was given. On failure, prints why and returns NULL. */
output *output_open(const char *path);

/* Puts the file in its place. On failure, prints why and returns false. */
bool output_commit(output *self);

/* Discards the file unless it was committed. */
void output_free(output *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output, output_free)

#endif
