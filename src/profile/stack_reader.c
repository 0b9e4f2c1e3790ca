#include "stack_reader.h"

#include "stacks/symbolizer.h"

#include "trace/callers.h"

struct stack_reader {
  symbolizer *names;
  callers_writer writer;
  GArray *words;        /* uint64_t: those of the object or stack that is being defined */
  GHashTable *stack_of; /* by hash: the index in the symbolizer's tree */
};

stack_reader *stack_reader_new(const wrapper_rules *rules) {
  stack_reader *self = g_new(stack_reader, 1);
  *self = (stack_reader){.names = symbolizer_new("", rules),
                         .words = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                         .stack_of = g_hash_table_new(NULL, NULL)};
  return self;
}

void stack_reader_free(stack_reader *self) {
  g_hash_table_unref(self->stack_of);
  g_array_unref(self->words);
  symbolizer_free(self->names);
  g_free(self);
}

static void use_stack(stack_reader *self, void *hash, FILE *stream) {
  void *stack = g_hash_table_lookup(self->stack_of, hash);
  if (!stack && self->words->len) {
    stack = GUINT_TO_POINTER(
        symbolizer_add_stack(self->names, (const void *)self->words->data, self->words->len));
    g_hash_table_insert(self->stack_of, hash, stack);
  }
  callers_write(&self->writer, symbolizer_tree(self->names), GPOINTER_TO_UINT(stack), stream);
}

void stack_reader_take(stack_reader *self, spool_event event, FILE *stream) {
  if (event.size == SPOOL_WORD) {
    g_array_append_val(self->words, event.address);
    return;
  }
  if (event.size == SPOOL_CALLER)
    use_stack(self, GSIZE_TO_POINTER(event.address), stream);
  else if (self->words->len * sizeof(uint64_t) == sizeof(struct profile_object))
    symbolizer_set_object(self->names, (uint32_t)event.address, (const void *)self->words->data);
  g_array_set_size(self->words, 0);
}
