/* snug check: finds and explains the bug in a user's mm.c. */
#include "check/cases.h"
#include "check/explain.h"
#include "check/listing.h"
#include "check/search.h"
#include "check/symbols.h"
#include "check/waste.h"
#include "command.h"
#include "heap_limit.h"
#include "mdriver.h"
#include "message.h"
#include "option.h"
#include "output.h"
#include "solution/simplify.h"
#include "solution/verdict.h"
#include "text.h"
#include "traces.h"

#include "trace/shell_word.h"
#include "trace/write.h"

#include <signal.h>

static gboolean uses_gdb;

static const GOptionEntry options[] = {
    {"gdb", 0, 0, G_OPTION_ARG_NONE, &uses_gdb, "Start gdb, stopped just before the fault", NULL},
    G_OPTION_ENTRY_NULL,
};

/* For the stock driver, unless the fault needs a call that such a file cannot hold. */
static char *reproducer_text(const finding *found, bool *suits_driver) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  *suits_driver = !trace_write_for_driver(found->reproducer, found->mode.subject->rules, stream);
  if (!*suits_driver) {
    rewind(stream);
    trace_write(found->reproducer, NULL, stream);
  }
  fclose(stream);
  text[size] = '\0';
  return text;
}

/* The first of mm-fault.rep, mm-fault-2.rep... that is free, or that holds this very text. */
static char *reproducer_path(const char *text, bool *is_written) {
  for (unsigned number = 1;; number++) {
    g_autofree char *path =
        number == 1 ? g_strdup("mm-fault.rep") : g_strdup_printf("mm-fault-%u.rep", number);
    g_autofree char *contents = NULL;
    *is_written = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                  g_file_get_contents(path, &contents, NULL, NULL) && g_str_equal(contents, text);
    if (*is_written || output_force || !g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
}

static void print_word(const char *word) {
  g_autofree char *quoted = shell_word(word);
  printf(" %s%s", word[0] == '-' ? "./" : "", quoted);
}

static void print_gdb_command(const finding *found, const char *path) {
  const solution *subject = found->mode.subject;
  printf("To stop in gdb just before the fault:\n  snug check --gdb");
  if (found->bits == 32 || found->passes_at_32_bits)
    printf(" --bits %u", found->bits);
  if (rules_option)
    printf(" --rules %s", rules_option->name);
  if (found->mode.heap_limit < subject->rules->heap_limit)
    printf(" --heap-limit %" G_GUINT64_FORMAT, found->mode.heap_limit);
  print_word(subject->path);
  print_word(path);
  putchar('\n');
}

/* `named` is the file of -o, or NULL. The diagnosis stands even if nothing can be written. */
static void save_reproducer(const finding *found, output *named) {
  bool suits_driver, is_written = false;
  g_autofree char *text = reproducer_text(found, &suits_driver);
  g_autofree char *path = named ? g_strdup(output_path) : reproducer_path(text, &is_written);
  putchar('\n');
  fflush(stdout);
  g_autoptr(output) own = named || is_written ? NULL : output_open(path);
  output *file = named ? named : own;
  if (!is_written && !(file && fputs(text, file->stream) >= 0 && output_commit(file)))
    return;
  printf("The trace is in %s%s.\n", path,
         suits_driver ? ", which your course's driver reads too"
                      : ", in snug's own format, since not every driver can make its calls");
  print_gdb_command(found, path);
}

/* Stops before the access that is to blame, or else at the start of the failing call. */
static int debug(const finding *found) {
  const trial *failure = found->failure;
  const job_outcome *outcome = &failure->outcome;
  bool is_crash = outcome->verdict == VERDICT_CRASHED;
  job_request request = failure->request;
  request.keeps_output = false;
  request.call_timeout_ms = UINT32_MAX;
  request.pause_access = is_crash ? 0 : outcome->culprit.number;
  request.pause_call = is_crash || request.pause_access ? 0 : outcome->calls;

  g_autoptr(symbols) names = symbols_open(found->mode.subject, failure);
  g_autofree char *aim =
      request.pause_access
          ? g_strconcat("frame function ", symbols_function(names, outcome->culprit.place), NULL)
          : g_strconcat("tbreak ",
                        outcome->in_checker ? "mm_checkheap"
                                            : listing_function(found->reproducer, outcome->op),
                        NULL);
  /* gdb stops at a crash by itself, before the instruction has any effect. */
  const char *commands[] = {"break runner_pause", "run", is_crash ? NULL : aim,
                            request.pause_call ? "continue" : NULL, NULL};
  g_autofree char *text = verdict_text(failure);
  note("%s", text);
  signal(SIGINT, SIG_IGN); /* Ctrl-C is gdb's now */
  g_autoptr(trial) session = trial_debug(found->mode.subject, found->reproducer, request, commands);
  return trial_never_ran(session) ? fail("%s", session->output) : STATUS_FAULT;
}

static void print_remarks(const search_result *result) {
  for (unsigned i = 0; i < result->remarks->len; i++) {
    putchar('\n');
    explain_aside("remark", result->remarks->pdata[i]);
  }
}

static int report(const search_result *result, search_plan plan, output *named) {
  const solution *subject = plan.subject;
  if (result->obstacle)
    return verdict_report_not_run(result->obstacle, subject);
  if (result->found && uses_gdb)
    return debug(result->found);
  text_print_padded(stdout, subject->path, 0);
  printf(" under the %s rules, as a %u-bit program\n\n", subject->rules->name, subject->bits);
  if (result->found) {
    explain(result->found);
    save_reproducer(result->found, named);
    return STATUS_FAULT;
  }
  printf("%sNo fault found%s in %u %s and %u corner cases and random traces.\n",
         style(stdout, STYLE_GREEN), style(stdout, STYLE_PLAIN), plan.workloads->len,
         plan.workloads->len == 1 ? "trace" : "traces", plan.cases->len);
  print_remarks(result);
  waste_print(result->passes);
  return STATUS_OK;
}

static int run(char **operands) {
  g_autoptr(GError) error = NULL;
  g_autoptr(solution) subject = solution_open(operands[0], &error);
  if (!subject)
    return fail("%s", error->message);
  g_autoptr(output) named = output_path ? output_open(output_path) : NULL;
  g_autoptr(GPtrArray) workloads =
      named || !output_path ? mdriver_traces(operands + 1, subject->rules) : NULL;
  if (!workloads)
    return STATUS_USAGE;
  simplify_traces(workloads, subject->rules);
  g_autoptr(GPtrArray) cases = cases_required(subject->rules, (uint32_t)seed_option);
  bool has_traces = operands[1] || mdriver_names_traces();
  bool is_exact = uses_gdb && has_traces;
  if (is_exact)
    g_ptr_array_set_size(cases, 0);
  search_plan plan = {.subject = subject,
                      .workloads = workloads,
                      .workloads_first = has_traces,
                      .cases = cases,
                      .shrinks = !is_exact};
  g_autoptr(search_result) result = search_for_fault(plan);
  return report(result, plan, named);
}

const command check_command = {
    .name = "check",
    .operands = "MM.C [TRACE|DIR]...",
    .summary = "Find and explain the bug in a malloc lab solution",
    .details = "Runs corner cases, random traces, and your traces or the bundled ones. For a\n"
               "fault, writes a short trace that shows it to mm-fault.rep, or to the file of -o.\n"
               "For a sound solution, says where it loses utilization.\n\n"
               "Examples:\n"
               "  snug check mm.c\n"
               "  snug check mm.c traces/binary-bal.rep\n"
               "  snug check --gdb mm.c mm-fault.rep\n",
    .options = {options, seed_options, mdriver_trace_options, output_options, rules_options,
                heap_limit_options, solution_options},
    .min_operands = 1,
    .run = run,
};
