#include "symbolizer.h"

#include "debuginfo.h"

/* In a stripped file, a wrapper's own helpers have no names. So many in a row are passed over, if a
 * wrapper called them. */
enum { MAX_UNNAMED_HELPERS = 2 };

typedef struct loaded_object {
  struct profile_object record;
  debuginfo *info; /* NULL until it is needed */
} loaded_object;

struct symbolizer {
  char *root;
  const wrapper_rules *rules;
  GHashTable *objects; /* loaded_object, by number */
  call_tree *tree;
};

static void free_object(void *data) {
  loaded_object *object = data;
  g_clear_pointer(&object->info, debuginfo_free);
  g_free(object);
}

symbolizer *symbolizer_new(const char *root, const wrapper_rules *rules) {
  symbolizer *self = g_new(symbolizer, 1);
  *self = (symbolizer){g_strdup(root), rules, g_hash_table_new_full(NULL, NULL, NULL, free_object),
                       call_tree_new()};
  return self;
}

void symbolizer_free(symbolizer *self) {
  g_hash_table_unref(self->objects);
  call_tree_free(self->tree);
  g_free(self->root);
  g_free(self);
}

void symbolizer_set_object(symbolizer *self, uint32_t number, const struct profile_object *object) {
  loaded_object *known = g_hash_table_lookup(self->objects, GUINT_TO_POINTER(number));
  if (known && memcmp(&known->record, object, sizeof *object) == 0)
    return;
  loaded_object added = {.record = *object};
  g_hash_table_insert(self->objects, GUINT_TO_POINTER(number), g_memdup2(&added, sizeof added));
}

static void append_frames(symbolizer *self, uint64_t frame, GArray *stack) {
  loaded_object *object = g_hash_table_lookup(self->objects, GUINT_TO_POINTER(frame_object(frame)));
  if (!object)
    return;
  if (!object->info)
    object->info = debuginfo_open(&object->record, self->root);
  const GArray *frames = debuginfo_frames(object->info, frame_address(frame));
  g_array_append_vals(stack, frames->data, frames->len);
}

/* The index of the first frame that is no wrapper, or else of the last. */
static unsigned find_call_site(const symbolizer *self, const GArray *stack) {
  unsigned site = 0;
  for (unsigned i = 0; i + 1 < stack->len && i <= site + MAX_UNNAMED_HELPERS; i++) {
    const call_frame *frame = &g_array_index(stack, call_frame, i);
    if (is_wrapper(frame, self->rules))
      site = i + 1;
    else if (call_frame_has_symbol(frame))
      break;
  }
  return site;
}

uint32_t symbolizer_add_stack(symbolizer *self, const uint64_t *frames, size_t depth) {
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(call_frame));
  for (size_t i = 0; i < depth; i++)
    append_frames(self, frames[i], stack);
  uint32_t index = 0;
  for (unsigned site = find_call_site(self, stack), i = stack->len; i-- > site;) {
    call_frame frame = g_array_index(stack, call_frame, i);
    frame.parent = index;
    index = call_tree_add(self->tree, frame);
  }
  return index;
}

const call_tree *symbolizer_tree(const symbolizer *self) {
  return self->tree;
}
