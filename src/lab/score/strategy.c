#include "strategy.h"

#include "io/message.h"
#include "trace/fault.h"
#include "trace/memlib.h"
#include "trace/region_allocator.h"
#include "trace/reserve.h"

#include <sys/resource.h>

/* A page fault takes as long as some tens of calls, so one in this many hardly counts. */
enum { OPS_PER_FAULT = 500 };

static long count_page_faults(void) {
  struct rusage used;
  getrusage(RUSAGE_SELF, &used);
  return used.ru_minflt;
}

static void time_trace(trace_result *result, const allocator *subject, const lab_rules *rules,
                       double budget) {
  memlib_charge_growth(rules->charges_growth);
  result->seconds = timing_measure(result->source, subject, budget);
  memlib_charge_growth(false);
}

/* Here and below, returns false, having said why, if snug itself lacks the memory. */
static bool measure(trace_result *result, const allocator *subject, const lab_rules *rules,
                    uint64_t heap_limit) {
  const trace *source = result->source;
  if (!reserve_heap(source, rules->alignment, heap_limit))
    return false;
  replay_fault fault = replay_verify(source, subject, rules->alignment);
  result->heap_bytes = mem_heapsize();
  if (fault.kind == REPLAY_OK)
    time_trace(result, subject, rules, TIMING_BUDGET_SECONDS);
  else
    result->fault = fault_text(source, &fault);
  if (fault.kind == REPLAY_OUT_OF_MEMORY)
    fail("%s", result->fault);
  return fault.kind != REPLAY_OUT_OF_MEMORY;
}

/* The heap is kept from one trace to the next, since new pages cost more than the calls do. A run
 * that had to fault some in is repeated. */
static bool estimate(trace_result *result, const allocator *subject, const lab_rules *rules) {
  if (memlib_limit() < trace_ample_heap(result->source, rules->alignment) &&
      !reserve_heap(result->source, rules->alignment, 0))
    return false;
  long faults = count_page_faults();
  time_trace(result, subject, rules, 0);
  if (count_page_faults() - faults > (long)(result->source->op_count / OPS_PER_FAULT))
    time_trace(result, subject, rules, 0);
  result->heap_bytes = mem_heapsize();
  return true;
}

static scorecard *fill_card(strategy_choice choice, const GPtrArray *traces, const lab_rules *rules,
                            const lab_settings *settings, bool is_estimate) {
  choice.config.alignment = rules->alignment;
  allocator subject = region_allocator(&choice.config);
  g_autoptr(scorecard) card = scorecard_new(choice.name, traces, rules, settings);
  for (size_t i = 0; i < card->count; i++) {
    progress("%s: trace %zu of %zu", choice.name, i + 1, card->count);
    trace_result *result = &card->results[i];
    if (is_estimate ? !estimate(result, &subject, rules)
                    : !measure(result, &subject, rules, settings->heap_limit))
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
