/* snug grade: scores every submission of a class. */
#include "command.h"
#include "options/lab.h"
#include "options/mdriver.h"
#include "options/output.h"
#include "options/value.h"

#include "io/message.h"
#include "lab/grade/feedback.h"
#include "lab/grade/gradebook.h"
#include "lab/grade/grading.h"
#include "lab/solution/sandbox.h"
#include "lab/solution/simplify.h"

#include <errno.h>
#include <stdlib.h>

static gboolean as_csv, for_gradescope, for_autolab, is_partial, is_unconfined;
static guint64 job_count;

static gboolean parse_jobs(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  return option_number(option, value, 1, GRADING_MAX_JOBS, &job_count, error);
}

static const GOptionEntry options[] = {
    {"csv", 0, 0, G_OPTION_ARG_NONE, &as_csv, "Print CSV instead of a table", NULL},
    {"gradescope", 0, 0, G_OPTION_ARG_NONE, &for_gradescope,
     "Print results.json; for several, write one each under the folder of -o", NULL},
    {"autolab", 0, 0, G_OPTION_ARG_NONE, &for_autolab,
     "Print Autolab's feedback; for several, write one each under the folder of -o", NULL},
    {"partial", 0, 0, G_OPTION_ARG_NONE, &is_partial,
     "Give points for the traces that pass, even if others fail", NULL},
    {"unconfined", 0, 0, G_OPTION_ARG_NONE, &is_unconfined,
     "Let submissions do whatever you can, as where the system cannot confine them", NULL},
    {"jobs", 'j', 0, G_OPTION_ARG_CALLBACK, parse_jobs,
     "Submissions to verify at once (default: one for each core)", "N"},
    G_OPTION_ENTRY_NULL,
};

static char *results_path(const submission *each) {
  return g_build_filename(output_path, each->name, for_autolab ? "feedback.txt" : "results.json",
                          NULL);
}

static void write_feedback(const submission *each, const lab_rules *rules, FILE *stream) {
  (for_autolab ? feedback_autolab : feedback_gradescope)(each, rules, stream);
}

/* Opens each file of a class for a course system; and writes it, if there are `rules`. Doing the
 * first alone finds what is in the way before the class is run. */
static bool write_results(const GPtrArray *roster, const lab_rules *rules) {
  for (unsigned i = 0; i < roster->len; i++) {
    g_autofree char *path = results_path(roster->pdata[i]), *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
      return !fail("cannot make %s: %s", folder, g_strerror(errno));
    g_autoptr(output) file = output_open(path, output_flags());
    if (file && rules)
      write_feedback(roster->pdata[i], rules, file->stream);
    if (!file || (rules && !output_commit(file)))
      return false;
  }
  return true;
}

static bool write_gradebook(const GPtrArray *roster, const lab_rules *rules, output *file) {
  if (for_gradescope || for_autolab)
    write_feedback(roster->pdata[0], rules, file->stream);
  else if (json_option)
    gradebook_json(roster, file->stream);
  else if (as_csv)
    gradebook_csv(roster, file->stream);
  else
    gradebook_table(roster, file->stream);
  return output_commit(file);
}

/* `file` is NULL for a folder of results. */
static int grade(const GPtrArray *roster, output *file) {
  g_autoptr(course) taught =
      course_new(lab_options.handout, lab_options.rules ? lab_options.rules : roster_rules(roster),
                 lab_options.rules);
  const lab_rules *rules = &taught->rules;
  g_autoptr(GPtrArray) traces = mdriver_traces((char *[]){NULL}, taught, true);
  if (!traces)
    return STATUS_USAGE;
  simplify_traces(traces, rules);
  grading_plan plan = {traces, rules, (unsigned)job_count, for_gradescope || for_autolab};
  if (!grading_run(roster, &plan) ||
      !(file ? write_gradebook(roster, rules, file) : write_results(roster, rules)))
    return STATUS_USAGE;
  unsigned passed = 0;
  for (unsigned i = 0; i < roster->len; i++)
    passed += !((submission *)roster->pdata[i])->reason;
  fflush(stdout);
  note("%u of %u passed, under the %s rules%s, on %u %s%s", passed, roster->len, rules->name,
       taught->has_config ? " with the handout's config.h" : "", traces->len,
       mdriver_uses_bundled() ? "bundled " : "", traces->len == 1 ? "trace" : "traces");
  return passed == roster->len ? STATUS_OK : STATUS_FAULT;
}

/* A folder that is being graded, or whose C file is, is no handout: its config.h is a student's. */
static char *find_handout(char **operands) {
  g_autofree char *found = mdriver_handout(), *folder = found ? realpath(found, NULL) : NULL;
  for (char **operand = operands; folder && *operand; operand++) {
    g_autofree char *own =
        g_str_has_suffix(*operand, ".c") ? g_path_get_dirname(*operand) : g_strdup(*operand);
    g_autofree char *graded = realpath(own, NULL);
    size_t length = graded ? strlen(graded) : 0;
    if (graded && g_str_has_prefix(folder, graded) && (!folder[length] || folder[length] == '/'))
      return NULL;
  }
  return g_steal_pointer(&folder);
}

static int run(char **operands) {
  int formats = as_csv + json_option + for_gradescope + for_autolab;
  if (formats > 1)
    return fail_usage("choose one of --csv, --json, --gradescope and --autolab");
  if (formats == 0 && output_path) {
    as_csv = g_str_has_suffix(output_path, ".csv");
    json_option = g_str_has_suffix(output_path, ".json");
  }
  const char *obstacle = is_unconfined ? NULL : sandbox_obstacle();
  if (obstacle)
    return fail("submissions cannot be confined here: %s. In a container or a virtual machine "
                "that holds nothing to protect, grade with --unconfined",
                obstacle);
  lab_options.is_grading = true;
  lab_options.is_confined = !is_unconfined;
  lab_options.gives_partial_credit = is_partial;
  if (!lab_options.handout)
    lab_options.handout = find_handout(operands);
  g_autoptr(GPtrArray) roster = roster_find(operands, &lab_options);
  if (!roster)
    return STATUS_USAGE;
  if ((for_gradescope || for_autolab) && roster->len > 1) {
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
        "A DIR is one submission, or a class with a folder, an archive or a .c file for each\n"
        "student. Without -t, -f or ./traces, uses the bundled traces. \"overfit\" is the\n"
        "utilization, in percentage points, that is lost when the traces' sizes are scaled.\n"
        "A submission is confined: it gets no other files, no processes and no sockets.\n\n"
        "Examples:\n"
        "  snug grade -t traces handin\n"
        "  snug grade -t traces -o grades.csv handin/*\n"
        "  snug grade -t traces --gradescope -o results/results.json submission\n",
    .options = {mdriver_trace_options, options, json_options, output_options, rules_options,
                reference_options, heap_limit_options, solution_options},
    .min_operands = 1,
    .run = run,
};
