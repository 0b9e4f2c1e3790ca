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

char *text_size(double bytes) {
  if (ABS(bytes) < 1024)
    return g_strdup_printf("%.0f B", bytes);
  g_autofree char *size = g_format_size_full((guint64)ABS(bytes), G_FORMAT_SIZE_IEC_UNITS);
  g_autoptr(GString) text = g_string_prepend(g_string_new(size), bytes < 0 ? "-" : "");
  g_string_replace(text, "\u00a0", " ", 0); /* GLib's space is a no-break one */
  return g_strdup(text->str);
}

int text_width(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return (int)g_utf8_strlen(valid, -1);
}

void text_print_padded(FILE *stream, const char *text, int width) {
  g_autofree char *line = text_line(text, strlen(text));
  fprintf(stream, "%s%*s", line, MAX(0, width - text_width(text)), "");
}
