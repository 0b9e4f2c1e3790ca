/* snug score: correctness, utilization, throughput and points. */
#include "command.h"
#include "heap_limit.h"
#include "json_output.h"
#include "mdriver.h"
#include "message.h"
#include "report.h"
#include "solution/evaluation.h"
#include "solution/simplify.h"
#include "solution/verdict.h"
#include "strategies.h"
#include "traces.h"

#include "lab/memlib.h"
#include "trace/fault.h"
#include "trace/region_allocator.h"

/* Returns false, having said why, if snug itself lacks the memory. */
static bool measure(trace_result *result, const allocator *subject, const lab_rules *rules) {
  const trace *source = result->source;
  if (!heap_limit_open(source, heap_limit_for_strategy(source, rules)))
    return false;
  replay_fault fault = replay_verify(source, subject, rules->alignment);
  result->heap_bytes = mem_heapsize();
  if (fault.kind == REPLAY_OK)
    result->seconds = timing_measure(source, subject, TIMING_BUDGET_SECONDS);
  else
    result->fault = fault_text(source, &fault);
  if (fault.kind == REPLAY_OUT_OF_MEMORY)
    fail("%s", result->fault);
  return fault.kind != REPLAY_OUT_OF_MEMORY;
}

static scorecard *score_strategy(strategy_choice choice, const GPtrArray *traces,
                                 const lab_rules *rules) {
  choice.config.alignment = rules->alignment;
  allocator subject = region_allocator(&choice.config);
  g_autoptr(scorecard) card = scorecard_new(choice.name, traces, rules);
  if (choice.config.settings)
    card->settings = strategies_settings_text();
  for (size_t i = 0; i < card->count; i++) {
    progress("%s: trace %zu of %zu", choice.name, i + 1, card->count);
    if (!measure(&card->results[i], &subject, rules))
      return NULL;
  }
  return g_steal_pointer(&card);
}

static bool score_strategies(GPtrArray *cards, const GArray *choices, const GPtrArray *traces,
                             const lab_rules *rules) {
  for (unsigned i = 0; i < choices->len; i++) {
    scorecard *card = score_strategy(g_array_index(choices, strategy_choice, i), traces, rules);
    if (!card)
      return false;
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
  g_autoptr(solution) subject = solution_open(mm_option, &error);
  if (!subject)
    return fail("%s", error->message);
  g_autoptr(GPtrArray) traces = mdriver_traces(operands, subject->rules);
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
  g_autoptr(GPtrArray) traces =
      mdriver_traces(operands, rules_option ? rules_option : &rules_table[RULES_CLASSIC]);
  return traces ? score(NULL, choices, traces, traces_rules(traces)) : STATUS_USAGE;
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
