/* snug grade: scores every submission of a class. */
#include "command.h"
#include "options/lab.h"
#include "options/mdriver.h"
#include "options/output.h"
#include "options/value.h"

#include "io/message.h"
#include "lab/grade/gradebook.h"
#include "lab/grade/grading.h"
#include "lab/solution/simplify.h"

#include <errno.h>

static gboolean as_csv, for_gradescope;
static guint64 job_count;

static gboolean parse_jobs(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  return option_number(option, value, 1, GRADING_MAX_JOBS, &job_count, error);
}

static const GOptionEntry options[] = {
    {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print CSV instead of a table", NULL},
    {"gradescope", 0, 0, G_OPTION_ARG_NONE, &for_gradescope,
     "Print results.json; for several, write one each under the folder of -o", NULL},
    {"jobs", 'j', 0, G_OPTION_ARG_CALLBACK, parse_jobs,
     "Submissions to verify at once (default: one for each core)", "N"},
    G_OPTION_ENTRY_NULL,
};

static char *results_path(const submission *each) {
  return g_build_filename(output_path, each->name, "results.json", NULL);
}

/* Opens each file of a class for Gradescope; and writes it, if there are `rules`. Doing the first
 * alone finds what is in the way before the class is run. */
static bool write_results(const GPtrArray *roster, const lab_rules *rules) {
  for (unsigned i = 0; i < roster->len; i++) {
    g_autofree char *path = results_path(roster->pdata[i]), *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
      return !fail("cannot make %s: %s", folder, g_strerror(errno));
    g_autoptr(output) file = output_open(path, output_flags());
    if (file && rules)
      gradebook_gradescope(roster->pdata[i], rules, file->stream);
    if (!file || (rules && !output_commit(file)))
      return false;
  }
  return true;
}

static bool write_gradebook(const GPtrArray *roster, const lab_rules *rules, output *file) {
  if (for_gradescope)
    gradebook_gradescope(roster->pdata[0], rules, file->stream);
  else if (json_option)
    gradebook_json(roster, file->stream);
  else if (as_csv)
    gradebook_csv(roster, file->stream);
  else
    gradebook_table(roster, file->stream);
  return output_commit(file);
}

/* `file` is NULL for a folder of results for Gradescope. */
static int grade(const GPtrArray *roster, output *file) {
  const lab_rules *rules = lab_options.rules ? lab_options.rules : roster_rules(roster);
  g_autoptr(GPtrArray) traces = mdriver_traces((char *[]){NULL}, rules);
  if (!traces)
    return STATUS_USAGE;
  simplify_traces(traces, rules);
  if (!grading_run(roster, traces, rules, (unsigned)job_count) ||
      !(file ? write_gradebook(roster, rules, file) : write_results(roster, rules)))
    return STATUS_USAGE;
  unsigned passed = 0;
  for (unsigned i = 0; i < roster->len; i++)
    passed += !((submission *)roster->pdata[i])->reason;
  fflush(stdout);
  note("%u of %u passed, under the %s rules, on %u %s%s", passed, roster->len, rules->name,
       traces->len, mdriver_names_traces() ? "" : "bundled ",
       traces->len == 1 ? "trace" : "traces");
  return passed == roster->len ? STATUS_OK : STATUS_FAULT;
}

static int run(char **operands) {
  int formats = as_csv + json_option + for_gradescope;
  if (formats > 1)
    return fail_usage("choose one of --csv, --json and --gradescope");
  if (formats == 0 && output_path) {
    as_csv = g_str_has_suffix(output_path, ".csv");
    json_option = g_str_has_suffix(output_path, ".json");
  }
  g_autoptr(GPtrArray) roster = roster_find(operands, &lab_options);
  if (!roster)
    return STATUS_USAGE;
  if (for_gradescope && roster->len > 1) {
    if (!output_path)
      return fail_usage("there are %u submissions: name a folder for their results with -o",
                        roster->len);
    return write_results(roster, NULL) ? grade(roster, NULL) : STATUS_USAGE;
  }
  g_autoptr(output) file = output_open(output_path, output_flags());
  return file ? grade(roster, file) : STATUS_USAGE;
}

const command grade_command = {
    .name = "grade",
    .operands = "DIR...",
    .summary = "Score every malloc lab submission of a class",
    .details =
        "A DIR is one submission's folder, or a class's: with a folder or a .c file for each\n"
        "student. Without -t or -f, uses the bundled traces. \"overfit\" is the utilization,\n"
        "in percentage points, that is lost when the traces' sizes are scaled. The limits on\n"
        "a submission guard against accidents, and are no sandbox.\n\n"
        "Examples:\n"
        "  snug grade -t traces handin\n"
        "  snug grade -t traces -o grades.csv handin/*\n"
        "  snug grade -t traces --gradescope -o results/results.json submission\n",
    .options = {mdriver_trace_options, options, json_options, output_options, rules_options,
                reference_options, heap_limit_options, solution_options},
    .min_operands = 1,
    .run = run,
};
