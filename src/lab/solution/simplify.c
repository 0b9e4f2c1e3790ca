#include "simplify.h"

void simplify_trace(trace *source, const lab_rules *rules) {
  if (rules->generation != RULES_CLASSIC)
    return;
  bool *is_live = g_new0(bool, source->slot_count);
  size_t kept = 0, peak_op = source->peak_op;
  for (size_t i = 0; i < source->op_count; i++) {
    trace_op op = source->ops[i];
    if (op.kind == TRACE_REALLOC && op.size == 0)
      op.kind = TRACE_FREE;
    else if (op.kind == TRACE_REALLOC && !is_live[op.slot])
      op.kind = TRACE_MALLOC;
    if (op.kind != TRACE_FREE && op.size == 0)
      op.size = 1;
    if (i == peak_op)
      source->peak_op = kept;
    if (op.kind == TRACE_FREE && !is_live[op.slot])
      continue;
    is_live[op.slot] = op.kind != TRACE_FREE;
    source->ops[kept] = op;
    source->origins[kept++] = source->origins[i];
  }
  source->op_count = kept;
  g_free(is_live);
}

void simplify_traces(const GPtrArray *traces, const lab_rules *rules) {
  for (unsigned i = 0; i < traces->len; i++)
    simplify_trace(traces->pdata[i], rules);
}
