#include "debuginfo.h"

#include "io/message.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <libiberty/demangle.h>

/* The addresses of a compilation unit or of a function. */
typedef struct extent {
  debuginfo_symbol range; /* without a name */
  Dwarf_Die die;
} extent;

struct debuginfo {
  const char *name;
  Dwfl *session;
  Dwarf_Addr bias;          /* of the debugging information */
  GArray *symbols;          /* of debuginfo_symbol, in order */
  GArray *units;            /* of extent, in order */
  GHashTable *functions_of; /* by the address of a unit's entry: the same for its functions */
  GHashTable *frames_at;
};

static GArray *extents_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(extent));
}

/* Of several names for one address, the last is used: that with the fewest underscores in front. */
static int compare_extents(const void *first, const void *second) {
  const debuginfo_symbol *a = first, *b = second;
  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  return a->name ? (int)strspn(b->name, "_") - (int)strspn(a->name, "_") : 0;
}

/* An array of either kind is searched by the range with which each of its elements starts. */
static debuginfo_symbol *range_of(GArray *extents, unsigned index) {
  return (void *)(extents->data + (size_t)index * g_array_get_element_size(extents));
}

static void *extent_at(GArray *extents, uint64_t address) {
  unsigned low = 0;
  for (unsigned high = extents->len; low < high;) {
    unsigned middle = (low + high) / 2;
    if (range_of(extents, middle)->start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  debuginfo_symbol *found = low ? range_of(extents, low - 1) : NULL;
  return found && address < found->end ? found : NULL;
}

/* Code that the linker dropped starts at 0. */
static int add_ranges(Dwarf_Die *die, void *extents) {
  extent added = {.die = *die};
  Dwarf_Addr base;
  for (ptrdiff_t next = 0;
       (next = dwarf_ranges(die, next, &base, &added.range.start, &added.range.end)) > 0;)
    if (added.range.start)
      g_array_append_val((GArray *)extents, added);
  return DWARF_CB_OK;
}

/* libdw's own searches are linear in the symbols, and miss the units that clang writes. */
static void build_indexes(debuginfo *self, Dwfl_Module *module) {
  for (int i = 0, count = dwfl_module_getsymtab(module); i < count; i++) {
    GElf_Sym symbol;
    debuginfo_symbol added = {0};
    added.name = dwfl_module_getsym_info(module, i, &symbol, &added.start, NULL, NULL, NULL);
    added.is_function = added.name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
    if (added.name && symbol.st_size &&
        (added.is_function || GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)) {
      added.end = added.start + symbol.st_size;
      g_array_append_val(self->symbols, added);
    }
  }
  for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &self->bias));)
    add_ranges(unit, self->units);
  g_array_sort(self->symbols, compare_extents);
  g_array_sort(self->units, compare_extents);
}

static bool is_same_build(Dwfl_Module *module, const struct profile_object *object) {
  const unsigned char *bits = NULL;
  GElf_Addr unused;
  int size = dwfl_module_build_id(module, &bits, &unused);
  return !object->build_id_size || (size == (int)object->build_id_size &&
                                    memcmp(bits, object->build_id, object->build_id_size) == 0);
}

/* Sets `module` to NULL if the file cannot be read. */
static debuginfo *open_module(const char *path, Dwfl_Module **module) {
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
  g_autofree char *name = g_path_get_basename(path);
  debuginfo *self = g_new(debuginfo, 1);
  *self = (debuginfo){
      .name = call_frame_text(name),
      .session = dwfl_begin(&callbacks),
      .symbols = g_array_new(FALSE, FALSE, sizeof(debuginfo_symbol)),
      .units = extents_new(),
      .functions_of = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
      .frames_at = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
  *module = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                ? dwfl_report_elf(self->session, name, path, -1, 0, true)
                : NULL;
  dwfl_report_end(self->session, NULL, NULL);
  return self;
}

debuginfo *debuginfo_open_file(const char *path) {
  Dwfl_Module *module;
  debuginfo *self = open_module(path, &module);
  if (module)
    build_indexes(self, module);
  return self;
}

debuginfo *debuginfo_open(const struct profile_object *object, const char *root) {
  g_autofree char *path = g_strdup_printf("%s%.*s", root, (int)sizeof object->path, object->path);
  Dwfl_Module *module;
  debuginfo *self = open_module(path, &module);
  if (module && is_same_build(module, object))
    build_indexes(self, module);
  else
    note("%s %s, so its frames have no names", call_frame_text(path + strlen(root)),
         module ? "has changed since the program loaded it" : "cannot be read");
  return self;
}

void debuginfo_free(debuginfo *self) {
  g_hash_table_unref(self->frames_at);
  g_hash_table_unref(self->functions_of);
  g_array_unref(self->symbols);
  g_array_unref(self->units);
  dwfl_end(self->session);
  g_free(self);
}

/* Without parameters, a symbol's version, or the suffix of a compiler's clone, such as ".cold". */
static const char *readable(const char *name) {
  char *demangled = cplus_demangle(name, DMGL_AUTO);
  g_autofree char *plain = g_strndup(name, strcspn(name, ".@"));
  const char *text = call_frame_text(demangled ? demangled : *plain ? plain : name);
  free(demangled);
  return text;
}

static const char *linkage_name(Dwarf_Die *die) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
  return number;
}

/* Goes down through the calls that were inlined in a scope. The first of `frames` is the scope's
 * own function, and gets the place of the call. */
static void add_inlined(GArray *frames, Dwarf_Die *unit, Dwarf_Die scope, Dwarf_Addr address) {
  Dwarf_Files *files = NULL;
  dwarf_getsrcfiles(unit, &files, NULL);
  for (int status = dwarf_child(&scope, &scope); status == 0;) {
    if (dwarf_haspc(&scope, address) <= 0) {
      status = dwarf_siblingof(&scope, &scope);
      continue;
    }
    const char *name = linkage_name(&scope) ? linkage_name(&scope) : dwarf_diename(&scope);
    if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine && name) {
      call_frame *outer = &g_array_index(frames, call_frame, 0), inner = *outer;
      outer->file =
          call_frame_text(dwarf_filesrc(files, number_of(&scope, DW_AT_call_file), NULL, NULL));
      outer->line = (uint32_t)number_of(&scope, DW_AT_call_line);
      inner.function = readable(name);
      g_array_prepend_val(frames, inner);
    }
    status = dwarf_child(&scope, &scope);
  }
}

static void add_source(debuginfo *self, GArray *frames, Dwarf_Die *unit, Dwarf_Addr address) {
  GArray *functions = g_hash_table_lookup(self->functions_of, unit->addr);
  if (!functions) {
    g_hash_table_insert(self->functions_of, unit->addr, functions = extents_new());
    dwarf_getfuncs(unit, add_ranges, functions, 0);
    g_array_sort(functions, compare_extents);
  }
  call_frame *frame = &g_array_index(frames, call_frame, 0);
  Dwarf_Line *line = dwarf_getsrc_die(unit, address);
  int number;
  if (line && dwarf_lineno(line, &number) == 0) {
    frame->file = call_frame_text(dwarf_linesrc(line, NULL, NULL));
    frame->line = (uint32_t)number;
  }
  extent *function = extent_at(functions, address);
  if (function)
    add_inlined(frames, unit, function->die, address);
}

const GArray *debuginfo_frames(debuginfo *self, uint64_t address) {
  GArray *frames = g_hash_table_lookup(self->frames_at, GSIZE_TO_POINTER(address));
  if (frames)
    return frames;
  frames = g_array_new(FALSE, FALSE, sizeof(call_frame));
  g_hash_table_insert(self->frames_at, GSIZE_TO_POINTER(address), frames);
  const debuginfo_symbol *symbol = debuginfo_symbol_at(self, address);
  g_autofree char *hex = g_strdup_printf("0x%" PRIx64, address);
  call_frame frame = {.function = readable(symbol && symbol->is_function ? symbol->name : hex),
                      .file = call_frame_text(NULL),
                      .object = self->name};
  g_array_append_val(frames, frame);
  extent *unit = extent_at(self->units, address - self->bias);
  if (unit)
    add_source(self, frames, &unit->die, address - self->bias);
  return frames;
}

const GArray *debuginfo_symbols(const debuginfo *self) {
  return self->symbols;
}

const debuginfo_symbol *debuginfo_symbol_at(const debuginfo *self, uint64_t address) {
  return extent_at(self->symbols, address);
}
