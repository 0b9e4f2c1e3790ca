#include "settings.h"

#include "os.h"
#include "report.h"

#include <stdio.h>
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

/* Moves `text` past a number that may have a fraction. */
static double read_number(const char **text) {
  double digits = 0, scale = 0;
  for (; (**text >= '0' && **text <= '9') || (**text == '.' && scale == 0); ++*text) {
    digits = **text == '.' ? digits : 10 * digits + (**text - '0');
    scale = **text == '.' ? 1 : 10 * scale;
  }
  return scale > 0 ? digits / scale : digits;
}

/* The least of `most` and the memory limits of the process's cgroup and of those above it. `marker`
 * comes before the group's path in /proc/self/cgroup. */
static double group_limit(double most, const char *marker, const char *mount, const char *file) {
  char groups[4096], path[sizeof groups + 64], text[32] = "";
  os_read_file("/proc/self/cgroup", groups, sizeof groups);
  const char *group = strstr(groups, marker);
  if (!group)
    return most;
  group += strlen(marker);
  for (int length = (int)strcspn(group, "\n"); length >= 0; length--)
    if (group[length] == '/' || group[length] == '\n') {
      const char *rest = text;
      snprintf(path, sizeof path, "/sys/fs/cgroup%s%.*s/memory.%s", mount, length, group, file);
      os_read_file(path, text, sizeof text);
      double limit = read_number(&rest);
      most = limit > 0 && limit < most ? limit : most;
    }
  return most;
}

/* A number, and then either % or a power of 1024 such as K, Mi, GB or TiB, in either case. */
static size_t read_size(char **environment, const char *name) {
  static const char units[] = "KkMmGgTt";
  const char *value = setting(environment, name), *rest = value;
  if (!value)
    return 0;
  double number = read_number(&rest), size = number;
  const char *unit = *rest ? strchr(units, *rest) : NULL;
  if (unit) {
    size *= (double)(KIB << (unit - units) / 2 * 10);
    rest += rest[1] == 'i' || rest[1] == 'I' ? 2 : 1;
  } else if (!strcmp(rest, "%")) {
    double machine = group_limit((double)os_machine_memory(), "0::", "", "max");
    size *= group_limit(machine, ":memory:", "/memory", "limit_in_bytes") / 100;
    rest++;
  }
  if (*value >= '0' && *value <= '9' && (!*rest || !strcasecmp(rest, "B")) && size < 0x1p64)
    return number > 0 ? at_least((size_t)size, 1) : 0;
  ignore(name, value, "a size such as 512M or 1.5G, or a share such as 80%");
  return 0;
}

void settings_read(char **environment) {
  if (!environment || getauxval(AT_SECURE))
    return;
  relaxed_store(&settings.limit, read_size(environment, "SNUG_LIMIT"));
  settings.stats = read_switch(environment, "SNUG_STATS", false);
  settings.huge_pages = read_switch(environment, "SNUG_HUGE_PAGES", true);
  settings.profile_rate = read_size(environment, "SNUG_PROFILE_RATE");
  settings.profile_folder = setting(environment, "SNUG_PROFILE_DIR");
  settings.profile = read_switch(environment, "SNUG_PROFILE", settings.profile_folder != NULL);
  if (settings.stats)
    os_keep_error();
}
