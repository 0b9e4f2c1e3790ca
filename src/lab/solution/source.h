/* Reads C files and Makefiles as text, and answers what a pattern can tell of them. */
#ifndef SNUG_LAB_SOLUTION_SOURCE_H
#define SNUG_LAB_SOLUTION_SOURCE_H

#include <glib.h>
#include <stdbool.h>

/* Far above any real solution, and small enough to refuse a wrong file at once. */
enum { SOURCE_MAX_BYTES = 4 << 20 };

/* The file's text. On failure, returns NULL with a message that names the file. */
char *source_read(const char *path, GError **error);

/* Whether the file is a compiled library or program. */
bool source_is_binary(const char *path);

/* The text without its comments and strings, in as many lines. */
char *source_code(const char *text);

/* Split at any system's line ends. */
GStrv source_lines(const char *text);

bool source_has(const char *pattern, const char *text);

/* The first group of each match. */
GStrv source_matches(const char *pattern, const char *text);

/* The names of the functions that the code defines for other files. */
GStrv source_functions(const char *code);

#endif
