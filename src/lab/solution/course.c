#include "course.h"

#include "driver.h"
#include "io/message.h"
#include "source.h"
#include "toolchain.h"

/* The replay tells blocks apart by units of the least. */
enum { MIN_ALIGNMENT = 8, MAX_ALIGNMENT = 4096 };

static const char *const default_traces[RULES_COUNT] = {
    [RULES_CLASSIC] = "amptjp-bal cccp-bal cp-decl-bal expr-bal coalescing-bal random-bal "
                      "random2-bal binary-bal binary2-bal realloc-bal realloc2-bal",
    [RULES_2012] = "alaska amptjp bash boat cccp chrome coalesce-big coalescing-bal corners "
                   "cp-decl exhaust firefox firefox-reddit hostname login lrucd ls malloc "
                   "malloc-free needle nlydf perl qyqyc random random2 rm rulsr seglist short2",
    [RULES_MODERN] = "syn-array-short syn-struct-short syn-string-short syn-mix-short ngram-fox1 "
                     "syn-mix-realloc bdd-aa4 bdd-aa32 bdd-ma4 bdd-nq7 cbit-abs cbit-parity "
                     "cbit-satadd cbit-xyz ngram-gulliver1 ngram-gulliver2 ngram-moby1 "
                     "ngram-shake1 syn-array syn-mix syn-string syn-struct syn-array-scaled "
                     "syn-string-scaled syn-struct-scaled syn-mix-scaled",
};

/* A course's larger limit stands for none, and would not fit beside the probes' tables. */
enum { MAX_HEAP_LIMIT = 1000 << 20 };

/* Compiles and runs a program that prints the settings. On failure, sets `messages`. */
static GKeyFile *evaluate(const char *config, char **messages) {
  g_autofree char *folder = toolchain_new_folder(messages);
  g_autofree char *printer =
      folder ? toolchain_source("lab/courses/print_config.c", messages) : NULL;
  if (!printer)
    return NULL;
  g_autofree char *program = g_build_filename(folder, "print_config", NULL);
  g_autofree char *result = g_build_filename(folder, "config", NULL);
  const char *build[] = {
      toolchain_compiler(false), "-w", "-include", config, printer, "-o", program, NULL};
  const char *run[] = {program, result, NULL};
  g_autoptr(GKeyFile) settings = g_key_file_new();
  if (toolchain_run(build, folder, NULL, messages) != 0 ||
      toolchain_run(run, folder, NULL, messages) != 0 ||
      !g_key_file_load_from_file(settings, result, 0, NULL))
    return NULL;
  return g_steal_pointer(&settings);
}

/* `otherwise` if it is not there. */
static double number(GKeyFile *settings, const char *name, double otherwise) {
  return g_key_file_has_key(settings, "config", name, NULL)
             ? g_key_file_get_double(settings, "config", name, NULL)
             : otherwise;
}

/* Returns whether the file has the ramp. */
static bool read_ramp(rules_ramp *ramp, GKeyFile *settings, const char *from, const char *to,
                      double unit) {
  double start = from ? number(settings, from, 0) / unit : 0, end = number(settings, to, 0) / unit;
  if (end > start)
    *ramp = (rules_ramp){.points = ramp->points, .from = start, .to = end};
  return end > start;
}

static void read_rules(lab_rules *rules, GKeyFile *settings) {
  double weight = number(settings, "UTIL_WEIGHT", -1);
  if (weight >= 0 && weight <= 1) {
    rules->utilization.points = 100 * weight;
    rules->throughput.points = 100 - 100 * weight;
  }
  read_ramp(&rules->utilization, settings, "MIN_SPACE", "MAX_SPACE", 1);
  if (read_ramp(&rules->throughput, settings, "MIN_SPEED_RATIO", "MAX_SPEED_RATIO", 1))
    rules->by_reference = true;
  else if (read_ramp(&rules->throughput, settings, "MIN_SPEED", "MAX_SPEED", 1000) ||
           read_ramp(&rules->throughput, settings, "MIN_THROUGHPUT", "MAX_THROUGHPUT", 1) ||
           read_ramp(&rules->throughput, settings, NULL, "AVG_LIBC_THRUPUT", 1000))
    rules->by_reference = false;
  rules->reference_kops = RULES_REFERENCE_KOPS;
  rules->utilization.required = number(settings, "REQ_SPACE", 0);
  rules->throughput.required = rules->by_reference ? number(settings, "REQ_SPEED_RATIO", 0) : 0;
  double alignment = number(settings, "ALIGNMENT", 0);
  for (size_t each = MIN_ALIGNMENT; each <= MAX_ALIGNMENT; each *= 2)
    if (alignment == (double)each)
      rules->alignment = each;
  double limit = number(settings, "MAX_DENSE_HEAP", number(settings, "MAX_HEAP_SIZE", 0));
  limit = number(settings, "MAX_HEAP", limit);
  if (limit >= 1)
    rules->heap_limit = (size_t)MIN(limit, MAX_HEAP_LIMIT);
}

static void read_config(course *self, const char *folder, bool keeps_rules) {
  g_autofree char *name = g_build_filename(folder, "config.h", NULL);
  g_autofree char *path = g_canonicalize_filename(name, NULL), *text = source_read(path, NULL);
  if (!text ||
      !source_has("\\b(UTIL_WEIGHT|AVG_LIBC_THRUPUT|DEFAULT_TRACEFILES|MAX_HEAP|ALIGNMENT)\\b",
                  text))
    return;
  g_autofree char *messages = NULL;
  g_autoptr(GKeyFile) settings = evaluate(path, &messages);
  if (!settings) {
    note("%s cannot be used, so the %s rules apply unchanged:\n%s", name, self->rules.name,
         messages && *messages ? messages : "its settings cannot be read back");
    return;
  }
  self->has_config = !keeps_rules;
  if (!keeps_rules) {
    read_rules(&self->rules, settings);
    driver_read(&self->rules, folder);
  }
  self->trace_names =
      g_key_file_get_string_list(settings, "config", "DEFAULT_TRACEFILES", NULL, NULL);
  /* A course's TRACEDIR is often a folder on its own servers. */
  g_autofree char *named = g_key_file_get_string(settings, "config", "TRACEDIR", NULL);
  g_autofree char *traces =
      named ? g_build_filename(g_path_is_absolute(named) ? "" : folder, named, NULL) : NULL;
  if (traces && g_file_test(traces, G_FILE_TEST_IS_DIR))
    self->trace_folder = g_steal_pointer(&traces);
}

course *course_new(const char *folder, const lab_rules *generation, bool keeps_rules) {
  course *self = g_new0(course, 1);
  self->rules = *generation;
  if (folder)
    read_config(self, folder, keeps_rules);
  if (!self->trace_folder)
    self->trace_folder = g_build_filename(folder ? folder : ".", "traces", NULL);
  if (!self->trace_names) {
    self->trace_names = g_strsplit(default_traces[generation->generation], " ", -1);
    for (char **name = self->trace_names; *name; name++) {
      g_autofree char *stem = *name;
      *name = g_strconcat(stem, ".rep", NULL);
    }
  }
  return self;
}

void course_free(course *self) {
  g_strfreev(self->trace_names);
  g_free(self->trace_folder);
  g_free(self);
}

bool course_add_traces(const course *self, GStrvBuilder *paths, const char *folder) {
  g_autoptr(GString) missing = g_string_new(NULL);
  bool has_any = false;
  for (char **name = self->trace_names; *name; name++) {
    g_autofree char *path = g_build_filename(folder, *name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
      g_strv_builder_add(paths, path + (g_str_has_prefix(path, "./") ? 2 : 0));
      has_any = true;
    } else {
      g_string_append_printf(missing, " %s", *name);
    }
  }
  if (has_any && missing->len)
    note("%s lacks these of the %s driver's traces:%s", folder, self->rules.name, missing->str);
  return has_any;
}
