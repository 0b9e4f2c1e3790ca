#include "lab.h"

#include "value.h"

#include "io/message.h"
#include "io/output.h"
#include "lab/score/points.h"

#include <math.h>

enum { MAX_SECONDS = 24 * 60 * 60 };

lab_settings lab_options;
char *mm_option;

static gboolean parse_rules(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  lab_options.rules = rules_named(value);
  return lab_options.rules || option_refuse(error, option, "classic, 2012 or modern", value);
}

const GOptionEntry rules_options[] = {
    {"rules", 0, 0, G_OPTION_ARG_CALLBACK, parse_rules,
     "The lab driver's generation: classic, 2012 or modern", "NAME"},
    G_OPTION_ENTRY_NULL,
};

static gboolean parse_reference(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  char *end;
  lab_options.reference_kops = g_ascii_strtod(value, &end);
  if (!*end && isfinite(lab_options.reference_kops) && lab_options.reference_kops > 0)
    return TRUE;
  return option_refuse(error, option, "a positive number of Kops/s", value);
}

const GOptionEntry reference_options[] = {
    {"reference", 0, 0, G_OPTION_ARG_CALLBACK, parse_reference,
     "The modern rules' reference speed (default: the handout's, or 9000)", "KOPS"},
    G_OPTION_ENTRY_NULL,
};

static gboolean parse_heap_limit(const char *option, const char *value, void *data,
                                 GError **error) {
  (void)data;
  return option_bytes(option, value, &lab_options.heap_limit, error);
}

const GOptionEntry heap_limit_options[] = {
    {"heap-limit", 0, 0, G_OPTION_ARG_CALLBACK, parse_heap_limit,
     "How far the heap may grow, such as 64M", "SIZE"},
    G_OPTION_ENTRY_NULL,
};

const GOptionEntry mm_options[] = {
    {"mm", 0, 0, G_OPTION_ARG_FILENAME, &mm_option, "Compile and run this malloc lab solution",
     "MM.C"},
    G_OPTION_ENTRY_NULL,
};

static gboolean parse_bits(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  lab_options.bits = g_str_equal(value, "64") ? 64 : g_str_equal(value, "32") ? 32 : 0;
  return lab_options.bits || option_refuse(error, option, "32 or 64", value);
}

static gboolean parse_timeout(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  guint64 seconds;
  if (!g_ascii_string_to_unsigned(value, 10, 1, MAX_SECONDS, &seconds, NULL))
    return option_refuse(error, option, "a whole number of seconds, up to a day", value);
  lab_options.seconds = (unsigned)seconds;
  return TRUE;
}

static gboolean parse_handout(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  g_free(lab_options.handout);
  lab_options.handout = g_strdup(value);
  return g_file_test(value, G_FILE_TEST_IS_DIR) || option_refuse(error, option, "a folder", value);
}

static gboolean parse_adapter(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  output_protect(value);
  g_free(lab_options.adapter);
  lab_options.adapter = g_strdup(value);
  return g_file_test(value, G_FILE_TEST_IS_REGULAR) ||
         option_refuse(error, option, "a C file", value);
}

const GOptionEntry solution_options[] = {
    {"bits", 0, 0, G_OPTION_ARG_CALLBACK, parse_bits, "Compile mm.c only for 32 or for 64 bits",
     "N"},
    {"timeout", 0, 0, G_OPTION_ARG_CALLBACK, parse_timeout,
     "How long mm.c may take for one trace (default: 30)", "SECONDS"},
    {"handout", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_handout,
     "The course's config.h, Makefile and headers, if they are not beside mm.c", "DIR"},
    {"adapter", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, parse_adapter,
     "C source that gives another course's allocator the lab's interface", "FILE"},
    G_OPTION_ENTRY_NULL,
};

bool solution_options_agree(void) {
  if (mm_option ||
      !(lab_options.bits || lab_options.seconds || lab_options.handout || lab_options.adapter))
    return true;
  fail_usage("--handout, --adapter, --bits and --timeout are for the solution that --mm names");
  return false;
}
