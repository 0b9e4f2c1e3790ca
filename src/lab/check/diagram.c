#include "diagram.h"

#include "layout.h"

#include <inttypes.h>
#include <stdio.h>

enum { SPANS_EACH_SIDE = 3, BOX_WIDTH = 40 };

offset_text format_offset(int64_t offset) {
  offset_text result;
  g_snprintf(result.text, sizeof result.text, "%s0x%" PRIx64, offset < 0 ? "-" : "",
             offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
  return result;
}

static void print_edge(FILE *out, int64_t offset, const char *remark) {
  g_autofree char *line = g_strnfill(BOX_WIDTH, '-');
  fprintf(out, "  %10s +%s+%s\n", format_offset(offset).text, line, remark);
}

static void print_span(FILE *out, const layout_span *span, const char *pointer) {
  int64_t size = span->end - span->start;
  const char *unit = size == 1 ? "byte" : "bytes";
  g_autofree char *text =
      span->is_payload ? g_strdup_printf("## block %u: %" PRId64 " %s ", span->id, size, unit)
                       : g_strdup_printf("   %" PRId64 " %s of tags or free space", size, unit);
  g_autofree char *filling =
      g_strnfill(BOX_WIDTH - MIN(strlen(text), BOX_WIDTH), span->is_payload ? '#' : ' ');
  fprintf(out, "  %10s |%s%s|%s\n", "", text, filling, pointer);
}

void diagram_print(FILE *out, const GArray *spans, int64_t focus, const char *label) {
  const layout_span *first = (const layout_span *)spans->data, *last = first + spans->len - 1;
  const layout_span *found = layout_find(spans, focus);
  const layout_span *middle = found ? found : focus < 0 ? first : last;
  const layout_span *from = middle - MIN(middle - first, SPANS_EACH_SIDE);
  const layout_span *to = middle + MIN(last - middle, SPANS_EACH_SIDE);
  g_autofree char *pointer =
      label ? g_strdup_printf(" <- %s: %s", format_offset(focus).text, label) : g_strdup("");
  if (focus < 0)
    fprintf(out, "  %*s%s\n", BOX_WIDTH + 13, "", pointer);
  for (const layout_span *span = from; span <= to; span++) {
    if (span->start == span->end)
      continue;
    print_edge(out, span->start, span == first ? " the heap starts" : "");
    print_span(out, span, span == found ? pointer : "");
  }
  print_edge(out, to->end, to == last ? " the heap ends" : "");
  if (!found && focus >= 0 && label)
    fprintf(out, "  %*s%s\n", BOX_WIDTH + 13, "", pointer);
}
