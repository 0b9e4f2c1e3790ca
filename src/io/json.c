#include "json.h"

#include "message.h"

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
