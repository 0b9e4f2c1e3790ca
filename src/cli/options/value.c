#include "value.h"

#include <inttypes.h>
#include <string.h>

gboolean option_refuse(GError **error, const char *option, const char *expected,
                       const char *value) {
  g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s takes %s, not '%s'", option,
              expected, value);
  return FALSE;
}

bool option_number(const char *option, const char *value, uint64_t least, uint64_t most,
                   uint64_t *number, GError **error) {
  g_autofree char *range = g_strdup_printf("a number from %" PRIu64 " to %" PRIu64, least, most);
  return g_ascii_string_to_unsigned(value, 10, least, most, number, NULL) ||
         option_refuse(error, option, range, value);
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

uint64_t seed_option = 1;

static gboolean parse_seed(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  return option_number(option, value, 0, UINT32_MAX, &seed_option, error);
}

const GOptionEntry seed_options[] = {
    {"seed", 0, 0, G_OPTION_ARG_CALLBACK, parse_seed, "Of the random choices (default: 1)", "N"},
    G_OPTION_ENTRY_NULL,
};
