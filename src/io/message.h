/* Lines for the user on standard error, and colour. */
#ifndef SNUG_IO_MESSAGE_H
#define SNUG_IO_MESSAGE_H

#include "status.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Prints "snug COMMAND: ", the message and a line end. */
void note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* As note, marked as an error. Returns STATUS_USAGE. */
int fail(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* As fail, and points to --help. */
int fail_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Shows what is going on in a line that the next replaces, if standard error is a terminal. */
void progress(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Erases that line. The functions above do so themselves. */
void progress_end(void);

typedef enum text_style {
  STYLE_PLAIN,
  STYLE_BOLD,
  STYLE_DIM,
  STYLE_RED,
  STYLE_GREEN,
  STYLE_YELLOW,
  STYLE_BLUE
} text_style;

/* The escape sequence for a style, or "" if the stream is no terminal or NO_COLOR is set. */
const char *style(FILE *stream, text_style which);

#endif
