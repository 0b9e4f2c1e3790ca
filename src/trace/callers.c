#include "callers.h"

#include "build.h"

#define DECLARATION "snug-callers 1"

enum { FRAME_ID, FRAME_PARENT, FRAME_LINE, FRAME_FUNCTION, FRAME_FILE, FRAME_OBJECT, FRAME_FIELDS };

static bool parse_up_to(const char *word, uint32_t most, uint32_t *number) {
  guint64 value = 0;
  bool is_valid = g_ascii_string_to_unsigned(word, 10, 0, most, &value, NULL);
  *number = (uint32_t)value;
  return is_valid;
}

static bool read_frame(call_tree *tree, const char *text, GError **error) {
  g_auto(GStrv) fields = g_strsplit(text, "\t", 0);
  uint32_t id, next = call_tree_size(tree);
  call_frame frame;
  if (g_strv_length(fields) != FRAME_FIELDS || !parse_up_to(fields[FRAME_ID], next, &id) ||
      id != next || !parse_up_to(fields[FRAME_PARENT], next - 1, &frame.parent) ||
      !parse_up_to(fields[FRAME_LINE], UINT32_MAX, &frame.line))
    return trace_refuse(error, "expected \"#= %u PARENT LINE FUNCTION FILE OBJECT\", with tabs",
                        next);
  frame.function = call_frame_text(fields[FRAME_FUNCTION]);
  frame.file = call_frame_text(fields[FRAME_FILE]);
  frame.object = call_frame_text(fields[FRAME_OBJECT]);
  return call_tree_add(tree, frame) == id || trace_refuse(error, "frame %u repeats another", id);
}

bool callers_read(callers_reader *self, char *comment, GError **error) {
  if (!self->tree) {
    if (g_str_equal(g_strstrip(comment), DECLARATION))
      self->tree = call_tree_new();
    return true;
  }
  if (g_str_has_prefix(comment, "= "))
    return read_frame(self->tree, comment + 2, error);
  return !g_str_has_prefix(comment, "@ ") ||
         parse_up_to(g_strstrip(comment + 2), call_tree_size(self->tree) - 1, &self->current) ||
         trace_refuse(error, "expected \"#@ FRAME\", with a frame that is defined above");
}

void callers_write_header(FILE *stream) {
  fputs("# " DECLARATION "\n", stream);
}

void callers_write(callers_writer *self, const call_tree *tree, uint32_t stack, FILE *stream) {
  while (self->frames_written < stack) {
    const call_frame *frame = call_tree_frame(tree, ++self->frames_written);
    fprintf(stream, "#= %u\t%u\t%u\t%s\t%s\t%s\n", self->frames_written, frame->parent, frame->line,
            frame->function, frame->file, frame->object);
  }
  if (stack != self->current)
    fprintf(stream, "#@ %u\n", self->current = stack);
}
