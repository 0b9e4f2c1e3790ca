#include "listing.h"

#include "trace/write.h"

#include <inttypes.h>

const char *listing_function(const trace *source, uint32_t op) {
  static const char *const names[] = {[TRACE_MALLOC] = "mm_malloc",
                                      [TRACE_FREE] = "mm_free",
                                      [TRACE_REALLOC] = "mm_realloc",
                                      [TRACE_CALLOC] = "mm_calloc"};
  return op < source->op_count ? names[source->ops[op].kind] : "mm_init";
}

static bool has_block(const trace *source, uint32_t op) {
  uint32_t id = source->origins[op].id;
  while (id != TRACE_NULL_ID && op-- > 0)
    if (source->origins[op].id == id)
      return true;
  return false;
}

static char *call_text(const trace *source, uint32_t index) {
  trace_op op = source->ops[index];
  g_autofree char *block = has_block(source, index)
                               ? g_strdup_printf("block %u", source->origins[index].id)
                               : g_strdup("NULL");
  const char *name = listing_function(source, index);
  if (op.kind == TRACE_FREE)
    return g_strdup_printf("%s(%s)", name, block);
  if (op.kind == TRACE_REALLOC)
    return g_strdup_printf("%s(%s, %u)", name, block, op.size);
  return g_strdup_printf("%s(%s%u)", name, op.kind == TRACE_CALLOC ? "1, " : "", op.size);
}

char *listing_op(const trace *source, uint32_t op) {
  if (op >= source->op_count)
    return g_strdup("mm_init");
  g_autofree char *call = call_text(source, op);
  return g_strdup_printf("operation %u, %s", op + 1, call);
}

static uint32_t first_shown(const trace *source) {
  return (uint32_t)(source->op_count - MIN(source->op_count, LISTING_MAX_OPS));
}

char *listing_inline(const trace *source) {
  GString *line = g_string_new(first_shown(source) ? "\"...; " : "\"");
  char text[TRACE_OP_TEXT_SIZE];
  for (uint32_t op = first_shown(source); op < source->op_count; op++)
    g_string_append_printf(line, "%s%s", trace_op_text(source, op, text),
                           op + 1 < source->op_count ? "; " : "\"");
  return g_string_free(line, FALSE);
}

void listing_print(FILE *out, const trial *failure, uint32_t cause) {
  const trace *source = failure->source;
  if (first_shown(source))
    fputs("    ...\n", out);
  for (uint32_t op = first_shown(source); op < source->op_count; op++) {
    g_autofree char *call = call_text(source, op);
    bool has_address = op < failure->step_count && failure->steps[op].offset >= 0;
    g_autofree char *result =
        has_address ? g_strdup_printf("block %u at 0x%" PRIx64, source->origins[op].id,
                                      (uint64_t)failure->steps[op].offset)
                    : g_strdup("");
    const char *mark = op == failure->outcome.op ? "<- the fault shows"
                       : op == cause             ? "<- it starts here"
                                                 : "";
    g_autofree char *line = g_strdup_printf("  %3u  %-28s %-20s %s", op + 1, call, result, mark);
    fprintf(out, "%s\n", g_strchomp(line));
  }
}
