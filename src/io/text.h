/* Makes users' text, such as a file's name or a program's output, fit to show in a terminal. */
#ifndef SNUG_IO_TEXT_H
#define SNUG_IO_TEXT_H

#include <stdio.h>

/* A copy with whatever could garble a terminal replaced. The caller frees it. */
char *text_printable(const char *text, size_t length);

/* The same, with spaces for line ends and tabs. */
char *text_line(const char *text, size_t length);

/* A number of bytes, such as "1.5 MiB" or "-20 B". The caller frees it. */
char *text_size(double bytes);

/* In characters; printf pads by bytes. */
int text_width(const char *text);

/* Prints the text as text_line gives it, and spaces up to `width` characters. */
void text_print_padded(FILE *stream, const char *text, int width);

#endif
