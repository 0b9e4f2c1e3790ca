#include "layout.h"

static int compare_starts(const void *a, const void *b) {
  const layout_span *left = a, *right = b;
  return (left->start > right->start) - (left->start < right->start);
}

GArray *layout_after(const trial *run, size_t op_count, uint64_t heap_size) {
  const trace *source = run->source;
  g_autoptr(GArray) slots = g_array_new(FALSE, TRUE, sizeof(layout_span));
  g_array_set_size(slots, (unsigned)source->slot_count);
  for (size_t i = 0; i < op_count; i++) {
    trace_op op = source->ops[i];
    int64_t start = run->steps[i].offset;
    if (op.kind != TRACE_WRITE)
      g_array_index(slots, layout_span, op.slot) =
          (layout_span){start, start + op.size, start >= 0 && op.size, source->origins[i].id};
  }
  g_array_sort(slots, compare_starts);
  GArray *spans = g_array_new(FALSE, FALSE, sizeof(layout_span));
  layout_span gap = {0};
  for (unsigned i = 0; i < slots->len; i++) {
    layout_span payload = g_array_index(slots, layout_span, i);
    if (!payload.is_payload)
      continue;
    gap.end = payload.start;
    g_array_append_vals(spans, (layout_span[]){gap, payload}, 2);
    gap.start = payload.end;
  }
  gap.end = MAX(gap.start, (int64_t)heap_size);
  return g_array_append_val(spans, gap);
}

const layout_span *layout_find(const GArray *spans, int64_t offset) {
  for (unsigned i = 0; i < spans->len; i++) {
    const layout_span *span = &g_array_index(spans, layout_span, i);
    if (offset >= span->start && offset < span->end)
      return span;
  }
  return NULL;
}

layout_span layout_gap_for(const trial *run, size_t op, uint64_t heap_size) {
  /* For tags, and for rounding up to a class of sizes. */
  enum { SPARE_BYTES = 64, SPARE_FRACTION = 8 };
  layout_span largest = {0};
  g_autoptr(GArray) spans = layout_after(run, op, heap_size);
  for (unsigned i = 0; i < spans->len; i += 2) {
    layout_span gap = g_array_index(spans, layout_span, i);
    if (gap.end - gap.start > largest.end - largest.start)
      largest = gap;
  }
  int64_t size = run->source->ops[op].size;
  return largest.end - largest.start >= size + size / SPARE_FRACTION + SPARE_BYTES
             ? largest
             : (layout_span){0};
}

layout_span layout_unused_gap(const trial *failure) {
  return trial_ran_out(failure) && failure->step_count == failure->outcome.op
             ? layout_gap_for(failure, failure->step_count, failure->outcome.heap_size)
             : (layout_span){0};
}
