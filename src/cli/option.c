#include "option.h"

#include <string.h>

gboolean option_refuse(GError **error, const char *option, const char *expected,
                       const char *value) {
  g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s takes %s, not '%s'", option,
              expected, value);
  return FALSE;
}

bool option_bytes(const char *option, const char *value, uint64_t *bytes, GError **error) {
  /* Ten digits of GiB still fit 64 bits. */
  if (!g_regex_match_simple("^[1-9][0-9]{0,9} ?([KMG]i?)?B?$", value, G_REGEX_CASELESS, 0))
    return option_refuse(error, option, "a size such as 4096, 64K or 20M", value);
  char *unit;
  *bytes = g_ascii_strtoull(value, &unit, 10);
  for (unsigned power = 1; power <= 3; power++)
    if (strpbrk(unit, (const char *[]){"Kk", "Mm", "Gg"}[power - 1]))
      *bytes <<= 10 * power;
  return true;
}
