#include "strategy.h"

#include "io/message.h"
#include "trace/fault.h"
#include "trace/memlib.h"
#include "trace/region_allocator.h"
#include "trace/reserve.h"

/* Returns false, having said why, if snug itself lacks the memory. */
static bool measure(trace_result *result, const allocator *subject, const lab_rules *rules,
                    uint64_t heap_limit, bool is_estimate) {
  const trace *source = result->source;
  if (!reserve_heap(source, rules->alignment, heap_limit))
    return false;
  replay_fault fault = {0};
  /* Either run brings the heap's pages in before the clock starts. */
  if (is_estimate)
    timing_measure(source, subject, 0);
  else
    fault = replay_verify(source, subject, rules->alignment);
  result->heap_bytes = mem_heapsize();
  memlib_charge_growth(rules->charges_growth);
  if (fault.kind == REPLAY_OK)
    result->seconds = timing_measure(source, subject, is_estimate ? 0 : TIMING_BUDGET_SECONDS);
  else
    result->fault = fault_text(source, &fault);
  memlib_charge_growth(false);
  if (fault.kind == REPLAY_OUT_OF_MEMORY)
    fail("%s", result->fault);
  return fault.kind != REPLAY_OUT_OF_MEMORY;
}

static scorecard *fill_card(strategy_choice choice, const GPtrArray *traces, const lab_rules *rules,
                            const lab_settings *settings, bool is_estimate) {
  choice.config.alignment = rules->alignment;
  allocator subject = region_allocator(&choice.config);
  g_autoptr(scorecard) card = scorecard_new(choice.name, traces, rules, settings);
  uint64_t heap_limit = is_estimate ? 0 : settings->heap_limit;
  for (size_t i = 0; i < card->count; i++) {
    progress("%s: trace %zu of %zu", choice.name, i + 1, card->count);
    if (!measure(&card->results[i], &subject, rules, heap_limit, is_estimate))
      return NULL;
  }
  return g_steal_pointer(&card);
}

scorecard *strategy_score(strategy_choice choice, const GPtrArray *traces, const lab_rules *rules,
                          const lab_settings *settings) {
  return fill_card(choice, traces, rules, settings, false);
}

scorecard *strategy_estimate(strategy_choice choice, const GPtrArray *traces,
                             const lab_rules *rules, const lab_settings *settings) {
  return fill_card(choice, traces, rules, settings, true);
}
