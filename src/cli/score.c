/* snug score: correctness, utilization, throughput and points. */
#include "command.h"
#include "options/lab.h"
#include "options/mdriver.h"
#include "options/output.h"
#include "options/strategy.h"

#include "io/json.h"
#include "io/message.h"
#include "lab/score/evaluation.h"
#include "lab/score/report.h"
#include "lab/score/strategy.h"
#include "lab/solution/simplify.h"
#include "lab/solution/verdict.h"
#include "trace/load.h"

static bool score_strategies(GPtrArray *cards, const GArray *choices, const GPtrArray *traces,
                             const lab_rules *rules) {
  for (unsigned i = 0; i < choices->len; i++) {
    strategy_choice choice = g_array_index(choices, strategy_choice, i);
    scorecard *card = strategy_score(choice, traces, rules, &lab_options);
    if (!card)
      return false;
    if (choice.config.settings)
      card->settings = strategies_settings_text();
    g_ptr_array_add(cards, card);
  }
  return true;
}

static void print_json(const GPtrArray *cards) {
  json_t *results = json_array();
  for (unsigned i = 0; i < cards->len; i++)
    json_array_append_new(results, report_json(cards->pdata[i]));
  json_print(stdout, JSON_ROUNDED, json_pack("{so}", "results", results));
}

static int report(const GPtrArray *cards) {
  if (json_option)
    print_json(cards);
  else if (cards->len == 1)
    report_table(cards->pdata[0]);
  else
    report_summary(cards);
  fflush(stdout);
  report_notes(cards);
  for (unsigned i = 0; i < cards->len; i++)
    if (scorecard_points(cards->pdata[i]).failures)
      return STATUS_FAULT;
  return STATUS_OK;
}

static void note_evaluation(const evaluation *evaluated, const char *path) {
  if (evaluated->remark)
    note("%s %s", path, evaluated->remark);
  if (evaluated->is_lucky)
    note("%s " EVALUATION_LUCK "; snug check finds the fault", path);
  if (evaluated->is_noisy)
    note("the machine is too noisy for the points of %s to be repeatable", path);
  if (evaluated->output && *evaluated->output)
    note("before its first fault, %s printed:\n%s", path, evaluated->output);
  g_autofree char *quoted = g_shell_quote(path);
  if (evaluated->output)
    note("to find the cause, run snug check on %s with the same traces", quoted);
}

/* `evaluated` and `choices` may each be NULL. */
static int score(evaluation *evaluated, const GArray *choices, const GPtrArray *traces,
                 const lab_rules *rules) {
  g_autoptr(GPtrArray) cards = g_ptr_array_new_with_free_func((GDestroyNotify)scorecard_free);
  if (evaluated)
    g_ptr_array_add(cards, g_steal_pointer(&evaluated->card));
  if (!rules || (choices && !score_strategies(cards, choices, traces, rules)))
    return STATUS_USAGE;
  mdriver_print_opening(evaluated && !json_option ? &evaluated->loading->outcome : NULL, traces);
  int status = report(cards);
  mdriver_print_closing(cards->pdata[0]);
  return status;
}

static int score_solution(char **operands, const GArray *choices) {
  g_autoptr(GError) error = NULL;
  g_autoptr(solution) subject = solution_open(mm_option, &lab_options, &error);
  if (!subject)
    return fail("%s", error->message);
  g_autoptr(GPtrArray) traces = mdriver_traces(operands, subject->course, true);
  if (!traces)
    return STATUS_USAGE;
  simplify_traces(traces, subject->rules);
  progress("verifying %s", subject->path);
  g_autoptr(evaluation) evaluated = evaluation_verify(subject, traces, true);
  if (trial_never_ran(evaluated->loading)) {
    int status = verdict_report_not_run(evaluated->loading, subject);
    if (status == STATUS_FAULT && json_option)
      print_json(&(GPtrArray){(void *[]){evaluated->card}, 1});
    if (status == STATUS_FAULT)
      mdriver_print_closing(evaluated->card);
    return status;
  }
  progress("timing %s", subject->path);
  evaluation_time(evaluated, subject);
  int status = score(evaluated, choices, traces, subject->rules);
  note_evaluation(evaluated, subject->path);
  return status;
}

static int run(char **operands) {
  if (json_option && mdriver_prints_text())
    return fail_usage("-g and -l print text, and do not go with --json");
  g_autoptr(GArray) choices = solution_options_agree() ? strategies_chosen("snug") : NULL;
  if (!choices)
    return STATUS_USAGE;
  if (mm_option)
    return score_solution(operands, strategies_requested() ? choices : NULL);
  g_autoptr(course) stock =
      course_new(NULL, lab_options.rules ? lab_options.rules : &rules_table[RULES_CLASSIC], true);
  g_autoptr(GPtrArray) traces = mdriver_traces(operands, stock, false);
  return traces ? score(NULL, choices, traces, traces_rules(traces, lab_options.rules))
                : STATUS_USAGE;
}

const command score_command = {
    .name = "score",
    .operands = "[TRACE|DIR]...",
    .summary = "Score an allocator on traces: correctness, utilization, throughput and points",
    .details =
        "With no trace, scores the bundled ones. Without --rules, uses those that the\n"
        "traces' header implies. The strategies are implicit-first, implicit-next,\n"
        "implicit-best, explicit-lifo, explicit-address, segregated, tree, buddy and snug,\n"
        "which is the default and takes only --no-slabs. With --mm, scores your own solution\n"
        "to the malloc lab, under the rules of the generation that it is written for.\n\n"
        "Examples:\n"
        "  snug score\n"
        "  snug score --strategy all --textbook traces/\n"
        "  snug score --rules modern --json app.rep.gz\n"
        "  snug score --mm mm.c -t traces -g\n",
    .options = {strategy_options, mm_options, rules_options, reference_options, heap_limit_options,
                json_options, solution_options, mdriver_trace_options, mdriver_options},
    .run = run,
};
