#include "mdriver.h"

#include "io/folder.h"
#include "io/message.h"
#include "lab/score/driver_lines.h"
#include "trace/load.h"

static char *folder;
static char **files;
static gboolean is_verbose, for_autograder, skips_team, runs_libc;
static bool uses_bundled;

const GOptionEntry mdriver_trace_options[] = {
    {"trace-dir", 't', 0, G_OPTION_ARG_FILENAME, &folder,
     "Take the lab driver's default traces from this folder", "DIR"},
    {"file", 'f', 0, G_OPTION_ARG_FILENAME_ARRAY, &files,
     "Use this trace or all in this folder, and ignore -t", "TRACE"},
    G_OPTION_ENTRY_NULL,
};

const GOptionEntry mdriver_options[] = {
    {"autograder", 'g', 0, G_OPTION_ARG_NONE, &for_autograder,
     "End with the lines correct:N and perfidx:N", NULL},
    {"no-team", 'a', 0, G_OPTION_ARG_NONE, &skips_team, "Do not print the solution's team", NULL},
    {"libc", 'l', 0, G_OPTION_ARG_NONE, &runs_libc, "Also time libc's malloc", NULL},
    {"verbose", 'v', 0, G_OPTION_ARG_NONE, &is_verbose,
     "As mdriver's -v and -V: the table has every trace anyway", NULL},
    {"more-verbose", 'V', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &is_verbose, NULL, NULL},
    G_OPTION_ENTRY_NULL,
};

static bool holds_traces(const char *path) {
  g_autoptr(GPtrArray) entries = folder_list(path, NULL);
  for (unsigned i = 0; i < entries->len; i++)
    if (g_file_test(entries->pdata[i], G_FILE_TEST_IS_REGULAR) &&
        trace_is_likely(entries->pdata[i]))
      return true;
  return false;
}

/* Where the drivers look. Without such a folder, the bundled traces serve. */
static void add_nearby(GStrvBuilder *paths, const course *from, bool for_solution) {
  if (course_add_traces(from, paths, from->trace_folder) ||
      course_add_traces(from, paths, "traces"))
    return;
  if (for_solution && holds_traces("traces"))
    g_strv_builder_add(paths, "traces");
}

GPtrArray *mdriver_traces(char **operands, const course *from, bool for_solution) {
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  g_strv_builder_addv(paths, (const char **)operands);
  if (files) {
    g_strv_builder_addv(paths, (const char **)files);
  } else if (folder && !course_add_traces(from, paths, folder)) {
    fail("%s has none of the %s driver's default traces; without -t, all in a folder are used",
         folder, from->rules.name);
    return NULL;
  } else if (!folder && !*operands &&
             (for_solution || is_verbose || skips_team || mdriver_prints_text())) {
    add_nearby(paths, from, for_solution);
  }
  g_auto(GStrv) all = g_strv_builder_end(paths);
  uses_bundled = !*all;
  return traces_load(all);
}

bool mdriver_uses_bundled(void) {
  return uses_bundled;
}

bool mdriver_names_traces(void) {
  return folder || files;
}

char *mdriver_handout(void) {
  g_autofree char *above = folder ? g_build_filename(folder, "..", NULL) : g_strdup(".");
  g_autofree char *config = g_build_filename(above, "config.h", NULL);
  return g_file_test(config, G_FILE_TEST_EXISTS) ? g_steal_pointer(&above) : NULL;
}

bool mdriver_prints_text(void) {
  return for_autograder || runs_libc;
}

void mdriver_print_opening(const job_outcome *loading, const GPtrArray *traces) {
  progress_end();
  if (loading && loading->has_team && !skips_team)
    driver_print_team(loading);
  if (runs_libc)
    driver_print_libc(traces);
}

void mdriver_print_closing(const scorecard *card) {
  if (for_autograder)
    driver_print_totals(card);
}
