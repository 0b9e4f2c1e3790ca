#include "script.h"

/* The stock drivers' header has four lines. */
enum { FIRST_LINE = 5 };

GArray *script_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(script_call));
}

void script_add(GArray *script, trace_op_kind kind, uint32_t id, uint32_t size) {
  script_call call = {.kind = kind, .id = id, .size = size};
  g_array_append_val(script, call);
}

static bool ends_block(trace_op_kind kind, uint32_t size) {
  return kind == TRACE_FREE || (kind == TRACE_REALLOC && size == 0);
}

GArray *script_of(const trace *source, size_t op_count) {
  GArray *script = script_new();
  uint32_t *ids = g_new0(uint32_t, source->slot_count); /* 0 in an empty slot */
  for (uint32_t i = 0; i < op_count; i++) {
    trace_op op = source->ops[i];
    if (op.kind == TRACE_WRITE)
      continue;
    script_call call = {.kind = op.kind == TRACE_ALIGNED ? TRACE_MALLOC : op.kind,
                        .id = ids[op.slot] ? ids[op.slot] : i + 1,
                        .size = op.size,
                        .is_from_null = op.kind == TRACE_REALLOC && !ids[op.slot]};
    if (op.kind == TRACE_FREE && !ids[op.slot])
      call.id = TRACE_NULL_ID;
    ids[op.slot] = ends_block(call.kind, call.size) ? 0 : call.id;
    g_array_append_val(script, call);
  }
  g_free(ids);
  return script;
}

trace *script_trace(const GArray *script, const char *name, const lab_rules *rules) {
  trace_builder *builder = trace_builder_new();
  g_autoptr(GHashTable) new_ids = g_hash_table_new(NULL, NULL); /* plus 1 */
  uint32_t id_count = 0, line = FIRST_LINE;
  for (unsigned i = 0; i < script->len; i++) {
    script_call each = g_array_index(script, script_call, i);
    void *key = GUINT_TO_POINTER(each.id);
    trace_call call = {.kind = each.kind, .id = each.id, .size = each.size};
    if (each.id != TRACE_NULL_ID && !g_hash_table_contains(new_ids, key)) {
      if (ends_block(each.kind, each.size) && !each.is_from_null)
        continue;
      if (each.kind == TRACE_REALLOC && !each.is_from_null)
        call.kind = TRACE_MALLOC;
      g_hash_table_insert(new_ids, key, GUINT_TO_POINTER(++id_count));
    }
    if (each.id != TRACE_NULL_ID)
      call.id = GPOINTER_TO_UINT(g_hash_table_lookup(new_ids, key)) - 1;
    call.line = line++;
    trace_builder_add(builder, call, NULL);
  }
  trace *result = trace_builder_end(builder, name);
  result->rules = rules;
  return result;
}
