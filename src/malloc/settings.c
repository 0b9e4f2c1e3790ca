#include "settings.h"

#include "report.h"

#include <strings.h>
#include <sys/auxv.h>

struct settings settings = {.huge_pages = true};

/* An empty value is as good as none. */
static const char *setting(char **environment, const char *name) {
  size_t length = strlen(name);
  for (char **entry = environment; *entry; entry++)
    if (!strncmp(*entry, name, length) && (*entry)[length] == '=' && (*entry)[length + 1])
      return *entry + length + 1;
  return NULL;
}

static void ignore(const char *name, const char *value, const char *advice) {
  enum { SHOWN = 40 };
  report("snug: ignoring %s=%.*s: write %s", name, (int)at_most(strcspn(value, "\r\n"), SHOWN),
         value, advice);
}

static bool read_switch(char **environment, const char *name, bool otherwise) {
  const char *value = setting(environment, name);
  if (!value)
    return otherwise;
  if (!strcmp(value, "0") || !strcmp(value, "1"))
    return *value == '1';
  ignore(name, value, "0 or 1");
  return otherwise;
}

/* Digits, then K, M, G or T for powers of 1024, in either case and with B or iB if wanted. */
static size_t read_size(char **environment, const char *name) {
  static const char units[] = "KkMmGgTt";
  const char *value = setting(environment, name), *rest = value;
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
  ignore(name, value, "a whole size such as 512M or 2G");
  return 0;
}

void settings_read(char **environment) {
  if (!environment || getauxval(AT_SECURE))
    return;
  relaxed_store(&settings.limit, read_size(environment, "SNUG_LIMIT"));
  settings.stats = read_switch(environment, "SNUG_STATS", false);
  settings.huge_pages = read_switch(environment, "SNUG_HUGE_PAGES", true);
  if (settings.stats)
    os_keep_error();
}
