/* An output file that appears whole or not at all. */
#ifndef SNUG_IO_OUTPUT_H
#define SNUG_IO_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum output_flag {
  OUTPUT_FORCE = 1,        /* a file that exists may be overwritten */
  OUTPUT_MAY_BE_INPUT = 2, /* output_protect does not apply */
};

typedef struct output {
  FILE *stream; /* to write to; output_commit checks it for errors */
  char *name;   /* as the caller gave it */
  char *path;   /* with links resolved */
  char *draft;  /* the temporary file beside `path`; NULL for a device, a pipe or stdout */
  unsigned flags;
} output;

/* Notes that the command reads this file, or standard input for "-". No output then replaces it,
 * by any path, even with OUTPUT_FORCE. */
void output_protect(const char *input);

/* Whether the file is one of those. */
bool output_is_input(const char *path);

/* A `path` of NULL or "-" is standard output, and one that ends in ".gz" is compressed. On failure,
 * prints why and returns NULL. */
output *output_open(const char *path, unsigned flags);

/* Puts the file in its place. On failure, prints why and returns false. */
bool output_commit(output *self);

/* Discards the file unless it was committed. */
void output_free(output *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(output, output_free)

#endif
