#include "symbols.h"

#include "io/text.h"
#include "lab/solution/compile.h"

#include <elfutils/libdwfl.h>

struct symbols {
  const solution *subject;
  Dwfl *session;
  Dwfl_Module *module;
};

/* The build holds its own debugging information, so none is looked for elsewhere. */
static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                        const char *file, const char *link, GElf_Word checksum, char **found) {
  (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
  (void)found;
  return -1;
}

symbols *symbols_open(solution *subject, const trial *run) {
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing};
  symbols *self = g_new0(symbols, 1);
  self->subject = subject;
  self->session = dwfl_begin(&callbacks);
  const char *path =
      subject->is_binary ? subject->path : compile_solution(subject, run->request.is_probed)->path;
  self->module = dwfl_report_elf(self->session, "mm", path, -1, 0, true);
  dwfl_report_end(self->session, NULL, NULL);
  return self;
}

void symbols_free(symbols *self) {
  dwfl_end(self->session);
  g_free(self);
}

const char *symbols_function(const symbols *self, uint32_t place) {
  const char *name = dwfl_module_addrname(self->module, place);
  return name ? name : "?";
}

/* By walking the units: clang writes no table of their ranges, which libdw's own lookup needs. */
static const char *find_path(const symbols *self, uint32_t place, int *number) {
  Dwarf_Addr bias;
  for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(self->module, unit, &bias));) {
    Dwarf_Line *line = dwarf_getsrc_die(unit, place - bias);
    if (line && dwarf_lineno(line, number) == 0)
      return dwarf_linesrc(line, NULL, NULL);
  }
  return NULL;
}

static char *find_line(const symbols *self, uint32_t place, int *number) {
  const char *path = find_path(self, place, number);
  return path ? g_path_get_basename(path) : NULL;
}

bool symbols_is_snugs(const symbols *self, uint32_t place) {
  int number;
  const char *path = find_path(self, place, &number);
  return path && strstr(path, "/lab/courses/");
}

bool symbols_is_accessor(const symbols *self, uint32_t place) {
  enum {
    MAX_LINES = 5, /* with code, the braces included */
    STEP = 4,      /* no line of unoptimized code is shorter */
  };
  GElf_Sym symbol;
  GElf_Off offset;
  const char *name = dwfl_module_addrinfo(self->module, place, &offset, &symbol, NULL, NULL, NULL);
  const char *prefix = self->subject->interface->prefix;
  if (!name || (*prefix && g_str_has_prefix(name, prefix)))
    return false;
  g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
  int number;
  for (uint32_t at = 0; at < symbol.st_size; at += STEP)
    if (find_path(self, place - (uint32_t)offset + at, &number))
      g_hash_table_add(lines, GINT_TO_POINTER(number));
  return g_hash_table_size(lines) <= MAX_LINES;
}

uint32_t symbols_entry(const symbols *self, const char *function) {
  for (int i = 0, count = dwfl_module_getsymtab(self->module); i < count; i++) {
    GElf_Sym symbol;
    GElf_Addr place;
    if (g_strcmp0(dwfl_module_getsym_info(self->module, i, &symbol, &place, NULL, NULL, NULL),
                  function) == 0)
      return (uint32_t)place;
  }
  return 0;
}

char *symbols_variable_at(const symbols *self, const job_event *change) {
  GElf_Sym symbol;
  GElf_Off offset;
  const char *name = dwfl_module_addrinfo(self->module, (GElf_Addr)change->offset, &offset, &symbol,
                                          NULL, NULL, NULL);
  if (!name || symbol.st_size <= change->size)
    return g_strdup(name ? name : "a variable");
  return g_strdup_printf("%s[%u]", name, (unsigned)(offset / MAX(change->size, 1)));
}

char *symbols_place(const symbols *self, uint32_t place) {
  int number;
  g_autofree char *file = find_line(self, place, &number);
  const char *function = symbols_function(self, place);
  return file ? g_strdup_printf("%s:%d in %s", file, number, function) : g_strdup(function);
}

/* 0 if the place is in another file. */
static unsigned own_line(const symbols *self, uint32_t place) {
  int number = 0;
  g_autofree char *file = find_line(self, place, &number);
  g_autofree char *own = g_path_get_basename(self->subject->path);
  return g_strcmp0(file, own) == 0 ? (unsigned)number : 0;
}

char *symbols_line_text(const symbols *self, unsigned number) {
  if (number < 1 || number > g_strv_length(self->subject->lines))
    return NULL;
  const char *line = self->subject->lines[number - 1];
  return g_strstrip(text_printable(line, strlen(line)));
}

char *symbols_text(const symbols *self, uint32_t place) {
  return symbols_line_text(self, own_line(self, place));
}

uint32_t symbols_place_of_line(const symbols *self, unsigned number) {
  Dwarf_Addr bias, address;
  uint32_t best = 0;
  for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(self->module, unit, &bias));) {
    Dwarf_Lines *lines;
    size_t count = 0;
    dwarf_getsrclines(unit, &lines, &count);
    for (size_t i = 0; i < count; i++) {
      dwarf_lineaddr(dwarf_onesrcline(lines, i), &address);
      unsigned line = own_line(self, (uint32_t)(address + bias));
      if (line <= number && line > (best ? own_line(self, best) : 0))
        best = (uint32_t)(address + bias);
    }
  }
  return best;
}

GArray *symbols_variables(const symbols *self, const job_globals *globals) {
  GArray *variables = g_array_new(FALSE, FALSE, sizeof(symbols_variable));
  for (int i = 0, count = dwfl_module_getsymtab(self->module); i < count; i++) {
    GElf_Sym symbol;
    GElf_Addr place;
    const char *name = dwfl_module_getsym_info(self->module, i, &symbol, &place, NULL, NULL, NULL);
    if (!name || GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || place < globals->place ||
        place + symbol.st_size > globals->place + globals->size)
      continue;
    symbols_variable variable = {name, place - globals->place, symbol.st_size};
    g_array_append_val(variables, variable);
  }
  return variables;
}
