#include "symbols.h"

#include "io/text.h"
#include "lab/solution/compile.h"
#include "lab/solution/source.h"
#include "profile/stacks/debuginfo.h"

/* In bytes: no line of unoptimized code is shorter. */
enum { CODE_STEP = 3 };

struct symbols {
  const solution *subject;
  debuginfo *info;
};

symbols *symbols_open(solution *subject, bool with_probes) {
  symbols *self = g_new(symbols, 1);
  const char *path =
      subject->is_binary ? subject->path : compile_solution(subject, with_probes)->path;
  *self = (symbols){subject, debuginfo_open_file(path)};
  return self;
}

void symbols_free(symbols *self) {
  debuginfo_free(self->info);
  g_free(self);
}

/* The innermost, if calls were inlined there. */
static const call_frame *frame_at(const symbols *self, uint64_t place) {
  return &g_array_index(debuginfo_frames(self->info, place), call_frame, 0);
}

/* NULL after the last. */
static const debuginfo_symbol *nth_symbol(const symbols *self, unsigned index) {
  const GArray *all = debuginfo_symbols(self->info);
  return index < all->len ? &g_array_index(all, debuginfo_symbol, index) : NULL;
}

const char *symbols_function(const symbols *self, uint32_t place) {
  const call_frame *frame = frame_at(self, place);
  return call_frame_has_symbol(frame) ? frame->function : "?";
}

bool symbols_is_snugs(const symbols *self, uint32_t place) {
  return strstr(frame_at(self, place)->file, "/lab/courses/");
}

bool symbols_is_accessor(const symbols *self, uint32_t place) {
  enum { MAX_LINES = 5 }; /* with code, the braces included */
  const debuginfo_symbol *function = debuginfo_symbol_at(self->info, place);
  const char *prefix = self->subject->interface->prefix;
  if (!function || (*prefix && g_str_has_prefix(function->name, prefix)))
    return false;
  g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
  for (uint64_t at = function->start; at < function->end && g_hash_table_size(lines) <= MAX_LINES;
       at += CODE_STEP)
    g_hash_table_add(lines, GUINT_TO_POINTER(frame_at(self, at)->line));
  return g_hash_table_size(lines) <= MAX_LINES;
}

uint32_t symbols_entry(const symbols *self, const char *function) {
  const debuginfo_symbol *each;
  for (unsigned i = 0; (each = nth_symbol(self, i)); i++)
    if (g_str_equal(each->name, function))
      return (uint32_t)each->start;
  return 0;
}

char *symbols_variable_at(const symbols *self, const job_event *change) {
  const debuginfo_symbol *variable = debuginfo_symbol_at(self->info, (uint64_t)change->offset);
  if (!variable || variable->end - variable->start <= change->size)
    return g_strdup(variable ? variable->name : "a variable");
  uint64_t index = ((uint64_t)change->offset - variable->start) / MAX(change->size, 1);
  return g_strdup_printf("%s[%u]", variable->name, (unsigned)index);
}

char *symbols_place_at(const symbols *self, uint32_t place, unsigned line) {
  const call_frame *frame = frame_at(self, place);
  g_autofree char *file = g_path_get_basename(frame->file);
  const char *function = symbols_function(self, place);
  return frame->line ? g_strdup_printf("%s:%u in %s", file, line ? line : frame->line, function)
                     : g_strdup(function);
}

char *symbols_place(const symbols *self, uint32_t place) {
  return symbols_place_at(self, place, 0);
}

static bool is_in_file(const call_frame *frame, const char *path) {
  g_autofree char *file = g_path_get_basename(frame->file), *name = g_path_get_basename(path);
  return g_str_equal(file, call_frame_text(name));
}

unsigned symbols_line(const symbols *self, uint32_t place) {
  const call_frame *frame = frame_at(self, place);
  return is_in_file(frame, self->subject->path) ? frame->line : 0;
}

static char *text_of(GStrv lines, unsigned number) {
  if (number < 1 || number > g_strv_length(lines))
    return NULL;
  return g_strstrip(text_printable(lines[number - 1], strlen(lines[number - 1])));
}

char *symbols_line_text(const symbols *self, unsigned number) {
  return text_of(self->subject->lines, number);
}

/* A submission's other files are not quoted, since they may be links to the teacher's. */
char *symbols_text(const symbols *self, uint32_t place) {
  const call_frame *frame = frame_at(self, place);
  bool may_read = !symbols_line(self, place) && !self->subject->settings->is_grading;
  for (unsigned i = 0; may_read && i < self->subject->needs.sources->len; i++) {
    const char *path = self->subject->needs.sources->pdata[i];
    g_autofree char *text = is_in_file(frame, path) ? source_read(path, NULL) : NULL;
    g_auto(GStrv) lines = text ? source_lines(text) : NULL;
    if (lines)
      return text_of(lines, frame->line);
  }
  return symbols_line_text(self, symbols_line(self, place));
}

uint32_t symbols_start(const symbols *self, uint32_t place) {
  const debuginfo_symbol *function = debuginfo_symbol_at(self->info, place);
  return function ? (uint32_t)function->start : place;
}

const solution *symbols_solution(const symbols *self) {
  return self->subject;
}

uint32_t symbols_place_of_line(const symbols *self, unsigned number) {
  uint32_t best = 0;
  unsigned best_line = 0;
  const debuginfo_symbol *each;
  for (unsigned i = 0; (each = nth_symbol(self, i)); i++) {
    for (uint64_t at = each->start; each->is_function && at < each->end; at += CODE_STEP) {
      unsigned line = frame_at(self, at)->line;
      if (line > best_line && line <= number && symbols_line(self, (uint32_t)at)) {
        best = (uint32_t)at;
        best_line = line;
      }
    }
  }
  return best;
}

GArray *symbols_variables(const symbols *self, const job_globals *globals) {
  GArray *variables = g_array_new(FALSE, FALSE, sizeof(symbols_variable));
  const debuginfo_symbol *each;
  for (unsigned i = 0; (each = nth_symbol(self, i)); i++) {
    if (each->is_function || each->start < globals->place ||
        each->end > globals->place + globals->size)
      continue;
    symbols_variable variable = {each->name, each->start - globals->place, each->end - each->start};
    g_array_append_val(variables, variable);
  }
  return variables;
}
