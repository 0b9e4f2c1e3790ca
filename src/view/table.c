#include "table.h"

#include <stdbool.h>
#include <zlib.h>

/* Each number becomes a zigzag varint: the sign goes to the lowest bit, and then seven bits go to
 * each byte. */
static GString *encode_column(const GArray *table, size_t column, bool as_differences) {
  size_t width = g_array_get_element_size((GArray *)table) / sizeof(int64_t);
  const int64_t *cells = (const void *)table->data;
  GString *bytes = g_string_sized_new(table->len);
  int64_t previous = 0;
  for (size_t row = 0; row < table->len; row++) {
    int64_t value = cells[row * width + column] - previous;
    previous += as_differences ? value : 0;
    uint64_t number = (uint64_t)(value < 0 ? -2 * value - 1 : 2 * value);
    for (; number > 127; number >>= 7)
      g_string_append_c(bytes, (char)(number | 128));
    g_string_append_c(bytes, (char)number);
  }
  return bytes;
}

static char *pack_column(const GArray *table, size_t column, bool as_differences) {
  g_autoptr(GString) bytes = encode_column(table, column, as_differences);
  uLongf size = compressBound(bytes->len);
  Bytef *deflated = g_malloc(size);
  if (compress2(deflated, &size, (Bytef *)bytes->str, bytes->len, Z_BEST_SPEED) != Z_OK)
    g_error("out of memory");
  char *text = g_base64_encode(deflated, size);
  g_free(deflated);
  return text;
}

json_t *table_json(const GArray *table, const char *names) {
  json_t *columns = json_object();
  g_auto(GStrv) name = g_strsplit(names, " ", 0);
  for (size_t column = 0; name[column]; column++) {
    g_autofree char *plain = pack_column(table, column, false);
    g_autofree char *differences = pack_column(table, column, true);
    bool pay_off = strlen(differences) < strlen(plain);
    json_object_set_new(columns, name[column],
                        json_pack("{si sb ss}", "count", table->len, "differences", pay_off,
                                  "packed", pay_off ? differences : plain));
  }
  return columns;
}

static int64_t name_index(json_t *names, GHashTable *index_of, const char *name) {
  void *index;
  if (!g_hash_table_lookup_extended(index_of, name, NULL, &index)) {
    index = GSIZE_TO_POINTER(json_array_size(names));
    g_hash_table_insert(index_of, (void *)name, index);
    json_array_append_new(names, json_string(name));
  }
  return (int64_t)GPOINTER_TO_SIZE(index);
}

json_t *callers_json(const call_tree *tree) {
  json_t *names = json_array();
  g_autoptr(GHashTable) index_of = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(int64_t[5]));
  for (uint32_t i = 0; i < call_tree_size(tree); i++) {
    const call_frame *frame = call_tree_frame(tree, i);
    g_autofree char *name = call_frame_name(frame);
    int64_t row[] = {frame->parent, name_index(names, index_of, g_intern_string(name)),
                     name_index(names, index_of, frame->file), frame->line,
                     name_index(names, index_of, frame->object)};
    g_array_append_vals(frames, row, 1);
  }
  return json_pack("{so so}", "names", names, "frames",
                   table_json(frames, "parent name file line object"));
}
