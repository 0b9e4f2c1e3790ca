#include "text.h"

#include <glib.h>

char *text_printable(const char *text, size_t length) {
  char *valid = g_utf8_make_valid(text, (gssize)length);
  for (char *each = valid; *each; each++)
    if (g_ascii_iscntrl(*each) && *each != '\n' && *each != '\t')
      *each = ' ';
  return valid;
}

char *text_line(const char *text, size_t length) {
  return g_strdelimit(text_printable(text, length), "\n\t", ' ');
}

int text_width(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return (int)g_utf8_strlen(valid, -1);
}

void text_print_padded(FILE *stream, const char *text, int width) {
  g_autofree char *line = text_line(text, strlen(text));
  fprintf(stream, "%s%*s", line, MAX(0, width - text_width(text)), "");
}
