/* Draws a part of a heap's layout as text. */
#ifndef SNUG_LAB_CHECK_DIAGRAM_H
#define SNUG_LAB_CHECK_DIAGRAM_H

#include <glib.h>
#include <stdint.h>
#include <stdio.h>

/* Draws the spans around `focus`, with `label` beside it unless that is NULL. */
void diagram_print(FILE *out, const GArray *spans, int64_t focus, const char *label);

/* Room for an offset as text, such as "-0x8". */
typedef struct offset_text {
  char text[20];
} offset_text;

offset_text format_offset(int64_t offset);

#endif
