#include "driver.h"

#include "io/message.h"
#include "source.h"

/* Without its comments, or NULL. */
static char *read_code(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL), *text = source_read(path, NULL);
  return text ? source_code(text) : NULL;
}

/* The drivers name their variables for the mean that they take. */
static rules_mean mean_of(const char *code) {
  if (source_has("(?i)(_|\\b)harm(onic)?(_|\\b)", code))
    return MEAN_HARMONIC;
  return source_has("(?i)(_|\\b)geom(etric)?(_|\\b)", code) ? MEAN_GEOMETRIC : MEAN_OF_TOTALS;
}

/* The table has lines of PROCESSOR:KIND:KOPS, and no spaces in a name. 0 if this one is not there.
 */
static double look_up_reference(const char *folder) {
  g_autofree char *path = g_build_filename(folder, "throughputs.txt", NULL);
  g_autofree char *table = source_read(path, NULL), *details = NULL;
  if (!table || !g_file_get_contents("/proc/cpuinfo", &details, NULL, NULL))
    return 0;
  g_auto(GStrv) models = source_matches("^model name\\s*:(.*)", details);
  g_autoptr(GString) model = g_string_new(*models);
  g_string_replace(model, " ", "", 0);
  g_autofree char *pattern = g_strdup_printf("^\\Q%s\\E:regular:([0-9.]+)", model->str);
  g_auto(GStrv) speeds = source_matches(pattern, table);
  return *speeds ? g_ascii_strtod(*speeds, NULL) : 0;
}

void driver_read(lab_rules *rules, const char *folder) {
  g_autofree char *driver = read_code(folder, "mdriver.c"), *memlib = read_code(folder, "memlib.c");
  if (driver)
    rules->mean = mean_of(driver);
  if (driver && !source_has("\\bUTIL_WEIGHT\\b", driver))
    note("the course's mdriver.c has a formula of its own, so its points will differ from these");
  if (memlib)
    rules->charges_growth = source_has("\\bsbrk\\s*\\(", memlib);
  double reference = look_up_reference(folder);
  if (reference > 0)
    rules->reference_kops = reference;
}
