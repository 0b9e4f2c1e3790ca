/* Quotes the words of a command that a user may paste into a shell. */
#ifndef SNUG_IO_SHELL_WORD_H
#define SNUG_IO_SHELL_WORD_H

#include <stddef.h>

/* The text, in quotes if a shell needs them. The caller frees it. */
char *shell_word(const char *text);

/* Arguments that each end in a zero, as in /proc/PID/cmdline, as one printable line of such words.
 * The caller frees it. */
char *shell_line(const char *arguments, size_t size);

#endif
