#include "mdriver.h"

#include "message.h"
#include "text.h"
#include "traces.h"

#include "trace/libc_allocator.h"

static char *folder;
static char **files;
static gboolean is_verbose, for_autograder, skips_team, runs_libc;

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

/* Courses drop traces from the list, so it is enough that some are there. */
static bool add_defaults(GStrvBuilder *paths, const char *from, const lab_rules *rules) {
  g_auto(GStrv) names = g_strsplit(default_traces[rules->generation], " ", -1);
  g_autoptr(GString) missing = g_string_new(NULL);
  bool has_any = false;
  for (char **name = names; *name; name++) {
    g_autofree char *file = g_strconcat(*name, ".rep", NULL);
    g_autofree char *path = g_build_filename(from, file, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
      g_strv_builder_add(paths, path);
      has_any = true;
    } else {
      g_string_append_printf(missing, " %s", file);
    }
  }
  if (has_any && missing->len)
    note("%s lacks these of the %s driver's traces:%s", from, rules->name, missing->str);
  return has_any;
}

GPtrArray *mdriver_traces(char **operands, const lab_rules *rules) {
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  g_strv_builder_addv(paths, (const char **)operands);
  if (files) {
    g_strv_builder_addv(paths, (const char **)files);
  } else if (folder && !add_defaults(paths, folder, rules)) {
    fail("%s has none of the %s driver's default traces; without -t, all in a folder are used",
         folder, rules->name);
    return NULL;
  } else if (!folder && !*operands && (is_verbose || skips_team || mdriver_prints_text())) {
    /* Where the drivers look. Without such a folder, the bundled traces serve. */
    add_defaults(paths, "traces", rules);
  }
  g_auto(GStrv) all = g_strv_builder_end(paths);
  return traces_load(all);
}

bool mdriver_names_traces(void) {
  return folder || files;
}

bool mdriver_prints_text(void) {
  return for_autograder || runs_libc;
}

static void print_libc(const GPtrArray *traces) {
  printf("Results for libc malloc:\n%8s  %s\n", "Kops/s", "trace");
  for (unsigned i = 0; i < traces->len; i++) {
    trace_result result = {.source = traces->pdata[i]};
    result.seconds = timing_measure(result.source, &libc_allocator, TIMING_BUDGET_SECONDS);
    printf("%8.0f  %s\n", result_kops(&result), result.source->path);
  }
  putchar('\n');
}

static void print_team(const job_outcome *loading) {
  g_auto(GStrv) fields = g_new0(char *, JOB_TEAM_FIELDS + 1);
  for (size_t i = 0; i < JOB_TEAM_FIELDS; i++) {
    const char *field = loading->team[i];
    fields[i] = text_line(field, strnlen(field, JOB_TEXT_SIZE));
  }
  if (!*fields[0] || !*fields[1] || !*fields[2] || !*fields[3] != !*fields[4])
    note("the team in mm.c is not filled in, which the course's driver refuses without -a");
  printf("Team Name:%s\nMember 1 :%s:%s\n", fields[0], fields[1], fields[2]);
  if (*fields[3])
    printf("Member 2 :%s:%s\n", fields[3], fields[4]);
  putchar('\n');
}

void mdriver_print_opening(const job_outcome *loading, const GPtrArray *traces) {
  progress_end();
  if (loading && loading->has_team && !skips_team)
    print_team(loading);
  if (runs_libc)
    print_libc(traces);
}

void mdriver_print_closing(const scorecard *card) {
  if (!for_autograder)
    return;
  points earned = scorecard_points(card);
  if (earned.failures)
    printf("Terminated with %zu errors\n", earned.failures);
  printf("correct:%zu\nperfidx:%.0f\n", card->count - earned.failures, earned.total);
}
