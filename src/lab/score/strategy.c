#include "strategy.h"

#include "io/message.h"
#include "trace/fault.h"
#include "trace/memlib.h"
#include "trace/region_allocator.h"
#include "trace/reserve.h"

/* Returns false, having said why, if snug itself lacks the memory. */
static bool measure(trace_result *result, const allocator *subject, const lab_rules *rules,
                    uint64_t heap_limit, double budget) {
  const trace *source = result->source;
  if (!reserve_heap(source, rules->alignment, heap_limit))
    return false;
  replay_fault fault = replay_verify(source, subject, rules->alignment);
  result->heap_bytes = mem_heapsize();
  memlib_charge_growth(rules->generation != RULES_CLASSIC);
  if (fault.kind == REPLAY_OK)
    result->seconds = timing_measure(source, subject, budget);
  else
    result->fault = fault_text(source, &fault);
  memlib_charge_growth(false);
  if (fault.kind == REPLAY_OUT_OF_MEMORY)
    fail("%s", result->fault);
  return fault.kind != REPLAY_OUT_OF_MEMORY;
}

scorecard *strategy_score(strategy_choice choice, const GPtrArray *traces, const lab_rules *rules,
                          const lab_settings *settings, double budget) {
  choice.config.alignment = rules->alignment;
  allocator subject = region_allocator(&choice.config);
  g_autoptr(scorecard) card = scorecard_new(choice.name, traces, rules, settings);
  for (size_t i = 0; i < card->count; i++) {
    progress("%s: trace %zu of %zu", choice.name, i + 1, card->count);
    if (!measure(&card->results[i], &subject, rules, settings->heap_limit, budget))
      return NULL;
  }
  return g_steal_pointer(&card);
}
