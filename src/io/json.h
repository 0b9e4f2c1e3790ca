/* Makes and prints JSON, with Jansson. */
#ifndef SNUG_IO_JSON_H
#define SNUG_IO_JSON_H

#include <glib.h>
#include <jansson.h>

/* Significant digits of a real number: enough for a score, and for a count of bytes. */
typedef enum json_digits { JSON_ROUNDED = 8, JSON_EXACT = 12 } json_digits;

/* A JSON string, with any bytes that are not UTF-8 replaced; null for NULL. */
json_t *json_text(const char *text);

/* Prints a value and releases it. The caller checks the stream for errors. */
void json_print(FILE *stream, json_digits digits, json_t *value);

#endif
