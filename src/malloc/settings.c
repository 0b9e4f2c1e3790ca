#include "settings.h"

#include "report.h"

#include <stdlib.h>
#include <strings.h>

struct settings settings;

/* A set-uid program has no settings. An empty value is as good as none. */
static const char *setting(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static bool read_switch(const char *name, bool otherwise) {
  const char *value = setting(name);
  if (!value)
    return otherwise;
  if (!strcmp(value, "0") || !strcmp(value, "1"))
    return *value == '1';
  report("snug: ignoring %s=%.40s: write 0 or 1", name, value);
  return otherwise;
}

/* Digits, then K, M, G or T for powers of 1024, in either case and with B or iB if wanted. */
static size_t read_size(const char *name) {
  static const char units[] = "KkMmGgTt";
  const char *value = setting(name), *rest = value;
  if (!value)
    return 0;
  size_t size = 0;
  bool wrong = *rest < '0' || *rest > '9';
  for (; *rest >= '0' && *rest <= '9'; rest++)
    wrong |=
        __builtin_mul_overflow(size, 10, &size) || __builtin_add_overflow(size, *rest - '0', &size);
  const char *unit = *rest ? strchr(units, *rest) : NULL;
  if (unit) {
    wrong |= __builtin_mul_overflow(size, KIB << (unit - units) / 2 * 10, &size);
    rest += strcasecmp(rest + 1, "iB") ? 1 : 2;
  }
  if (!wrong && (!*rest || !strcasecmp(rest, "B")))
    return size;
  report("snug: ignoring %s=%.40s: write a whole size such as 512M or 2G", name, value);
  return 0;
}

void settings_read(void) {
  relaxed_store(&settings.limit, read_size("SNUG_LIMIT"));
  settings.stats = read_switch("SNUG_STATS", false);
  settings.huge_pages = read_switch("SNUG_HUGE_PAGES", true);
}
