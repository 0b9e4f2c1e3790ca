/* snug check: finds and explains the bug in a user's mm.c. */
#include "command.h"
#include "options/lab.h"
#include "options/mdriver.h"
#include "options/output.h"
#include "options/value.h"

#include "io/message.h"
#include "io/text.h"
#include "lab/check/cases.h"
#include "lab/check/debugger.h"
#include "lab/check/explain.h"
#include "lab/check/reproducer.h"
#include "lab/check/search.h"
#include "lab/coach/coach.h"
#include "lab/solution/simplify.h"
#include "lab/solution/verdict.h"

static gboolean uses_gdb;

static const GOptionEntry options[] = {
    {"gdb", 0, 0, G_OPTION_ARG_NONE, &uses_gdb, "Start gdb, stopped just before the fault", NULL},
    G_OPTION_ENTRY_NULL,
};

static void print_remarks(const search_result *result) {
  for (unsigned i = 0; i < result->remarks->len; i++) {
    putchar('\n');
    explain_aside(stdout, "remark", result->remarks->pdata[i]);
  }
}

static int report(const search_result *result, search_plan plan, output *named) {
  const solution *subject = plan.subject;
  if (result->obstacle)
    return verdict_report_not_run(result->obstacle, subject);
  const finding *first = search_has_fault(result) ? result->findings->pdata[0] : NULL;
  if (first && uses_gdb)
    return debugger_start(first);
  text_print_padded(stdout, subject->path, 0);
  printf(" under the %s rules%s, as a %u-bit program\n\n", subject->rules->name,
         subject->course->has_config ? " with config.h" : "", subject->bits);
  if (first) {
    bool earns_points =
        plan.workloads_first && search_count_finished(result) == plan.workloads->len;
    if (earns_points)
      puts("As it is scored, it passes every trace. A closer look, or other calls, show this:\n");
    explain(stdout, result->findings);
    reproducer_save(first, named, output_flags());
    if (earns_points)
      coach_print(plan.subject, result->passes);
    return STATUS_FAULT;
  }
  printf("%sNo fault found%s in %u %s and %u corner cases and random traces.\n%s",
         style(stdout, STYLE_GREEN), style(stdout, STYLE_PLAIN), plan.workloads->len,
         plan.workloads->len == 1 ? "trace" : "traces", plan.cases->len,
         result->findings->len ? "\n" : "");
  explain(stdout, result->findings);
  print_remarks(result);
  coach_print(plan.subject, result->passes);
  return STATUS_OK;
}

static int run(char **operands) {
  g_autoptr(GError) error = NULL;
  g_autoptr(solution) subject = solution_open(operands[0], &lab_options, &error);
  if (!subject)
    return fail("%s", error->message);
  g_autoptr(output) named = output_path ? output_open(output_path, output_flags()) : NULL;
  g_autoptr(GPtrArray) workloads =
      named || !output_path ? mdriver_traces(operands + 1, subject->course, true) : NULL;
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
                      .workloads_first = !mdriver_uses_bundled(),
                      .cases = cases,
                      .shrinks = !is_exact,
                      .is_hurried = !uses_gdb && !lab_options.seconds};
  g_autoptr(search_result) result = search_for_faults(plan);
  return report(result, plan, named);
}

const command check_command = {
    .name = "check",
    .operands = "MM.C [TRACE|DIR]...",
    .summary = "Find and explain the bug in a malloc lab solution",
    .details = "Runs corner cases, random traces, and your traces, ./traces or the bundled ones.\n"
               "For a fault, names the places to look at, and writes a short trace that shows it\n"
               "to mm-fault.rep, or to the file of -o. For a sound solution, says where it loses\n"
               "points and what to try next.\n\n"
               "Examples:\n"
               "  snug check mm.c\n"
               "  snug check mm.c traces/binary-bal.rep\n"
               "  snug check --gdb mm.c mm-fault.rep\n",
    .options = {options, seed_options, mdriver_trace_options, output_options, rules_options,
                reference_options, heap_limit_options, solution_options},
    .min_operands = 1,
    .run = run,
};
