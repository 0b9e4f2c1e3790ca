#include "shell_word.h"

#include "text.h"

#include <glib.h>
#include <stdbool.h>

char *shell_word(const char *text) {
  bool is_plain =
      *text && !text[strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_")];
  return is_plain ? g_strdup(text) : g_shell_quote(text);
}

char *shell_line(const char *arguments, size_t size) {
  g_autoptr(GString) line = g_string_new(NULL);
  while (size > 0 && !arguments[size - 1])
    size--;
  for (size_t at = 0; at < size;) {
    g_autofree char *argument = g_strndup(arguments + at, size - at);
    g_autofree char *word = shell_word(argument);
    g_string_append_printf(line, "%s%s", at ? " " : "", word);
    at += strlen(argument) + 1;
  }
  return text_line(line->str, line->len);
}
