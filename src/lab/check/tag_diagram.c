#include "tag_diagram.h"

#include "diagram.h"

#include <inttypes.h>

enum { BLOCKS_EACH_SIDE = 3, SHOWN_VARIABLES = 8 };

static offset_text word_text(heap_word word) {
  return word.is_known ? format_offset((int64_t)word.value) : (offset_text){"?"};
}

static void append_contents(GString *row, const inspection *look, const tagged_block *block) {
  const layout_span *payload = inspection_payload(look, block);
  g_string_append(row, block->is_used ? "used" : "free");
  if (payload)
    g_string_append_printf(row, ", block %u", payload->id);
  for (int64_t link = 0; !block->is_used && link < LINKS_PER_BLOCK; link++) {
    int64_t home = inspection_link(look, block, link), target = inspection_target(look, home);
    if (target >= 0)
      g_string_append_printf(row, ", %s -> %s", format_offset(home).text,
                             format_offset(target).text);
  }
}

static void append_variables(GString *text, const inspection *look) {
  unsigned shown = 0;
  for (GTreeNode *node = g_tree_node_first(look->heap->variables); node;
       node = g_tree_node_next(node)) {
    const job_event *variable = g_tree_node_value(node);
    int64_t target = snapshot_target(look->heap, variable->value);
    if (target < 0 || shown++ >= SHOWN_VARIABLES)
      continue;
    g_autofree char *name = symbols_variable_at(look->names, variable);
    g_string_append_printf(text, "  %s -> %s\n", name, format_offset(target).text);
  }
}

char *tag_diagram(const inspection *look, int64_t focus) {
  const GArray *blocks = look->blocks;
  const tagged_block *found = tags_find(blocks, focus);
  unsigned middle = found ? (unsigned)(found - (const tagged_block *)blocks->data) : blocks->len;
  unsigned end = MIN(middle + BLOCKS_EACH_SIDE + 1, blocks->len);
  GString *text = g_string_new("          at     header     footer    bytes\n");
  for (unsigned i = middle - MIN(middle, BLOCKS_EACH_SIDE); i < end; i++) {
    const tagged_block *block = &g_array_index(blocks, tagged_block, i);
    g_string_append_printf(text, "  %10s %10s %10s %8" PRId64 "  ",
                           format_offset(block->start).text, word_text(block->header).text,
                           look->format->has_footer[block->is_used] ? word_text(block->footer).text
                                                                    : "",
                           block->end - block->start);
    append_contents(text, look, block);
    g_string_append(text, block == found ? "  <- here\n" : "\n");
  }
  if (end == blocks->len && look->stop < look->heap->heap_size)
    g_string_append_printf(
        text, "  %10s %10s %21sthe heap ends at %s%s\n", format_offset(look->stop).text,
        word_text(snapshot_word(look->heap, look->stop, look->format->width)).text, "",
        format_offset(look->heap->heap_size).text, found ? "" : "  <- here");
  append_variables(text, look);
  return g_string_free(text, FALSE);
}
