/* snug score: correctness, utilization, throughput and points. */
#include "command.h"
#include "message.h"
#include "report.h"
#include "strategies.h"
#include "traces.h"

#include "lab/memlib.h"
#include "trace/fault.h"

/* Returns false, having said why, if snug itself lacks the memory. */
static bool measure(trace_result *result, const allocator *subject, const lab_rules *rules) {
  const trace *source = result->source;
  if (!traces_open_heap(source, traces_strategy_heap_limit(source, rules)))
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
  allocator subject = strategy_allocator(&choice.config);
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

static bool score_strategies(GPtrArray *cards, const GArray *choices, const GPtrArray *traces) {
  const lab_rules *rules = traces_rules(traces);
  if (!rules)
    return false;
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
  report_print_json(json_pack("{so}", "results", results));
}

static int report(const GPtrArray *cards) {
  if (report_as_json)
    print_json(cards);
  else if (cards->len == 1)
    report_table(cards->pdata[0]);
  else
    report_ladder(cards);
  report_notes(cards);
  for (unsigned i = 0; i < cards->len; i++)
    if (scorecard_points(cards->pdata[i]).failures)
      return STATUS_FAULT;
  return STATUS_OK;
}

static int run(char **operands) {
  g_autoptr(GArray) choices = strategies_chosen("snug");
  g_autoptr(GPtrArray) traces = choices ? traces_load(operands) : NULL;
  g_autoptr(GPtrArray) cards = g_ptr_array_new_with_free_func((GDestroyNotify)scorecard_free);
  if (!traces || !score_strategies(cards, choices, traces))
    return STATUS_USAGE;
  return report(cards);
}

const command score_command = {
    .name = "score",
    .operands = "[TRACE|DIR]...",
    .summary = "Score an allocator on traces: correctness, utilization, throughput and points",
    .details = "With no trace, scores the bundled ones. Without --rules, uses those that the\n"
               "traces' header implies. The strategies are implicit-first, implicit-next,\n"
               "implicit-best, explicit-lifo, explicit-address, segregated, tree, buddy and snug,\n"
               "which is the default and takes no settings.\n\n"
               "Examples:\n"
               "  snug score\n"
               "  snug score --strategy all --textbook traces/\n"
               "  snug score --rules modern --json app.rep.gz\n",
    .options = {strategy_options, rules_options, reference_options, heap_limit_options,
                report_options},
    .run = run,
};
