#include "call_tree.h"

#include "io/text.h"

struct call_tree {
  GPtrArray *frames;
  GHashTable *index_of;
};

guint call_frame_hash(const void *frame) {
  const call_frame *self = frame;
  return (g_direct_hash(self->function) * 31 + self->line) * 31 + self->parent;
}

gboolean call_frame_equal(const void *first, const void *second) {
  const call_frame *a = first, *b = second;
  return a->function == b->function && a->file == b->file && a->object == b->object &&
         a->line == b->line && a->parent == b->parent;
}

call_tree *call_tree_new(void) {
  call_tree *self = g_new(call_tree, 1);
  self->frames = g_ptr_array_new_with_free_func(g_free);
  self->index_of = g_hash_table_new(call_frame_hash, call_frame_equal);
  call_frame root = {.function = "(unknown)", .file = "", .object = ""};
  g_ptr_array_add(self->frames, g_memdup2(&root, sizeof root));
  return self;
}

void call_tree_free(call_tree *self) {
  g_hash_table_unref(self->index_of);
  g_ptr_array_unref(self->frames);
  g_free(self);
}

uint32_t call_tree_add(call_tree *self, call_frame frame) {
  uint32_t index = GPOINTER_TO_UINT(g_hash_table_lookup(self->index_of, &frame));
  if (index)
    return index;
  index = self->frames->len;
  g_ptr_array_add(self->frames, g_memdup2(&frame, sizeof frame));
  g_hash_table_insert(self->index_of, self->frames->pdata[index], GUINT_TO_POINTER(index));
  return index;
}

uint32_t call_tree_size(const call_tree *self) {
  return self->frames->len;
}

const call_frame *call_tree_frame(const call_tree *self, uint32_t index) {
  return self->frames->pdata[index];
}

const char *call_frame_text(const char *text) {
  enum { LONGEST = 1000 }; /* a C++ template's name can take megabytes */
  g_autofree char *line = text ? text_line(text, strnlen(text, LONGEST)) : NULL;
  return g_intern_string(line ? line : "");
}

gboolean call_frame_has_symbol(const call_frame *frame) {
  return !g_str_has_prefix(frame->function, "0x");
}

char *call_frame_name(const call_frame *frame) {
  return call_frame_has_symbol(frame) ? g_strdup(frame->function)
                                      : g_strconcat(frame->object, "+", frame->function, NULL);
}
