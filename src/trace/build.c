#include "build.h"

#include "call_tree.h"

#include <inttypes.h>

G_DEFINE_QUARK(snug_trace_error, trace_error)

typedef struct slot_state {
  uint32_t size;
  uint32_t alignment; /* 0 unless the trace asked for one */
  uint32_t line;      /* on which the block was allocated */
  uint32_t next_idle; /* while the slot holds no block; 0 ends the list */
} slot_state;

struct trace_builder {
  GArray *ops, *origins, *slots;
  /* From each live id to its slot. An id that realloc has freed maps to slot 0, because the lab's
   * drivers then hold a NULL for it, which a trace may still free. */
  GHashTable *slot_of_id;
  uint32_t first_idle;
  uint64_t live_bytes, peak_bytes, live_padding, peak_padding;
  size_t peak_op;
  bool ids_change;
};

bool trace_refuse(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(TRACE_ERROR, TRACE_ERROR_INVALID, format, arguments));
  va_end(arguments);
  return false;
}

trace_builder *trace_builder_new(void) {
  trace_builder *builder = g_new0(trace_builder, 1);
  builder->ops = g_array_new(FALSE, FALSE, sizeof(trace_op));
  builder->origins = g_array_new(FALSE, FALSE, sizeof(trace_origin));
  builder->slots = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(slot_state)), 1);
  builder->slot_of_id = g_hash_table_new(NULL, NULL);
  return builder;
}

static slot_state *slot_at(const trace_builder *builder, uint32_t slot) {
  return &g_array_index(builder->slots, slot_state, slot);
}

static uint32_t take_slot(trace_builder *builder, trace_call call) {
  uint32_t slot = builder->first_idle;
  if (slot) {
    builder->first_idle = slot_at(builder, slot)->next_idle;
  } else {
    slot = builder->slots->len;
    g_array_set_size(builder->slots, slot + 1);
  }
  slot_at(builder, slot)->line = call.line;
  g_hash_table_insert(builder->slot_of_id, GUINT_TO_POINTER(call.id), GUINT_TO_POINTER(slot));
  return slot;
}

static void release_slot(trace_builder *builder, trace_call call, uint32_t slot) {
  if (call.kind == TRACE_FREE)
    g_hash_table_remove(builder->slot_of_id, GUINT_TO_POINTER(call.id));
  else
    g_hash_table_insert(builder->slot_of_id, GUINT_TO_POINTER(call.id), NULL);
  if (slot) {
    slot_at(builder, slot)->next_idle = builder->first_idle;
    builder->first_idle = slot;
  }
}

static void set_block(trace_builder *builder, uint32_t slot, uint32_t size, uint32_t alignment) {
  slot_state *block = slot_at(builder, slot);
  builder->live_bytes = builder->live_bytes - block->size + size;
  builder->live_padding = builder->live_padding - block->alignment + alignment;
  block->size = size;
  block->alignment = alignment;
  builder->peak_padding = MAX(builder->peak_padding, builder->live_padding);
  if (builder->live_bytes > builder->peak_bytes) {
    builder->peak_bytes = builder->live_bytes;
    builder->peak_op = builder->ops->len;
  }
}

static bool is_within_limits(const trace_builder *builder, trace_call call, GError **error) {
  if (call.size > TRACE_MAX_SIZE) {
    g_set_error(error, TRACE_ERROR, TRACE_ERROR_EMULATED,
                "a request for %" PRIu64 " bytes needs an emulated heap; the limit is %u",
                call.size, TRACE_MAX_SIZE);
    return false;
  }
  if (builder->ops->len == TRACE_MAX_OPS)
    return trace_refuse(error, "more than the limit of %u operations", TRACE_MAX_OPS);
  if (!builder->first_idle && builder->slots->len == TRACE_MAX_SLOTS)
    return trace_refuse(error, "the limit of %u live blocks is reached", TRACE_MAX_SLOTS - 1);
  if (call.kind == TRACE_ALIGNED &&
      (__builtin_popcountll(call.alignment) != 1 || call.alignment > TRACE_MAX_ALIGNMENT))
    return trace_refuse(error, "the alignment %" PRIu64 " is not a power of two up to %u",
                        call.alignment, TRACE_MAX_ALIGNMENT);
  return true;
}

static bool is_consistent(const trace_builder *builder, trace_call call, uint32_t slot,
                          GError **error) {
  if (call.id == TRACE_NULL_ID)
    return call.kind == TRACE_FREE || trace_refuse(error, "the id -1 is only for free(NULL)");
  switch (call.kind) {
  case TRACE_REALLOC:
    return true;
  case TRACE_FREE:
    return slot || g_hash_table_contains(builder->slot_of_id, GUINT_TO_POINTER(call.id)) ||
           trace_refuse(error, "frees block %u, which is not live", call.id);
  case TRACE_WRITE:
    return slot || trace_refuse(error, "writes to block %u, which is not live", call.id);
  default:
    return !slot || trace_refuse(error, "allocates block %u, which is still live from line %u",
                                 call.id, slot_at(builder, slot)->line);
  }
}

static uint32_t slot_of(const trace_builder *builder, uint32_t id) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(builder->slot_of_id, GUINT_TO_POINTER(id)));
}

static bool may_change_id(const trace_builder *builder, trace_call call, GError **error) {
  if (call.size == 0)
    return trace_refuse(error, "a realloc to 0 bytes frees its block, which gets no new id");
  trace_call allocation = {.kind = TRACE_MALLOC, .id = call.new_id};
  return call.new_id == call.id ||
         is_consistent(builder, allocation, slot_of(builder, call.new_id), error);
}

static void change_id(trace_builder *builder, trace_call call, uint32_t slot) {
  g_hash_table_remove(builder->slot_of_id, GUINT_TO_POINTER(call.id));
  g_hash_table_insert(builder->slot_of_id, GUINT_TO_POINTER(call.new_id), GUINT_TO_POINTER(slot));
  builder->ids_change = true;
}

bool trace_builder_add(trace_builder *builder, trace_call call, GError **error) {
  uint32_t slot = slot_of(builder, call.id);
  if (!is_within_limits(builder, call, error) || !is_consistent(builder, call, slot, error) ||
      (call.changes_id && !may_change_id(builder, call, error)))
    return false;

  uint32_t size = call.kind == TRACE_FREE ? 0 : (uint32_t)call.size;
  if (call.kind == TRACE_FREE || (call.kind == TRACE_REALLOC && size == 0))
    release_slot(builder, call, slot);
  else if (!slot)
    slot = take_slot(builder, call);
  if (call.changes_id)
    change_id(builder, call, slot);
  if (call.kind != TRACE_WRITE)
    set_block(builder, slot, size, (uint32_t)call.alignment);

  trace_op op = {.kind = call.kind & 7u, .slot = slot % TRACE_MAX_SLOTS, .size = size};
  if (call.kind == TRACE_ALIGNED)
    op.alignment_log2 = (unsigned)__builtin_ctzll(call.alignment) & 31u;
  trace_origin origin = {.line = call.line, .id = call.id};
  g_array_append_val(builder->ops, op);
  g_array_append_val(builder->origins, origin);
  return true;
}

trace *trace_builder_end(trace_builder *builder, const char *path) {
  trace *self = g_new0(trace, 1);
  self->op_count = builder->ops->len;
  self->slot_count = builder->slots->len;
  self->ops = (void *)g_array_free(builder->ops, FALSE);
  self->origins = (void *)g_array_free(builder->origins, FALSE);
  /* Whatever shows or writes a trace expects a block to keep its id, so the slots stand in. Only
   * a free may have the id of NULL; a realloc of no block gets an id that is never live. */
  for (size_t i = 0; builder->ids_change && i < self->op_count; i++) {
    uint32_t none = self->ops[i].kind == TRACE_FREE ? TRACE_NULL_ID : TRACE_MAX_SLOTS;
    self->origins[i].id = self->ops[i].slot ? self->ops[i].slot - 1U : none;
  }
  self->path = g_strdup(path);
  self->weight = TRACE_SCORED;
  self->peak_bytes = builder->peak_bytes;
  self->peak_padding = builder->peak_padding;
  self->peak_op = builder->peak_op;
  g_array_unref(builder->slots);
  g_hash_table_unref(builder->slot_of_id);
  g_free(builder);
  return self;
}

void trace_free(trace *self) {
  g_free(self->ops);
  g_free(self->origins);
  g_clear_pointer(&self->callers, call_tree_free);
  g_free(self->op_callers);
  g_free(self->path);
  g_free(self->comment);
  g_free(self);
}
