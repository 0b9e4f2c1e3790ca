/* Quotes the words of a command that a user may paste into a shell. */
#ifndef SNUG_IO_SHELL_WORD_H
#define SNUG_IO_SHELL_WORD_H

/* The text, in quotes if a shell needs them. The caller frees it. */
char *shell_word(const char *text);

#endif
