#include "json_output.h"

#include "message.h"

gboolean json_option;

const GOptionEntry json_options[] = {
    {"json", 0, 0, G_OPTION_ARG_NONE, &json_option, "Print JSON instead of a table", NULL},
    G_OPTION_ENTRY_NULL,
};

json_t *json_text(const char *text) {
  if (!text)
    return json_null();
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

void json_print(FILE *stream, json_digits digits, json_t *value) {
  progress_end();
  json_dumpf(value, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(digits));
  fputc('\n', stream);
  json_decref(value);
}
