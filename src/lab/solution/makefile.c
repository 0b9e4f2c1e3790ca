#include "makefile.h"

#include "io/folder.h"
#include "source.h"

/* Variables that refer to variables, to this depth. */
enum { EXPANSIONS = 3 };

/* Folders below one of sources, in which more are looked for. */
enum { SOURCE_DEPTH = 2 };

/* A file that defines one of these is a driver or a memlib, for which snug has its own. */
static const char *const driver_functions[] = {"main", "mem_sbrk", "sf_mem_grow", NULL};

static gboolean expand_variable(const GMatchInfo *match, GString *result, void *text) {
  g_autofree char *name = g_match_info_fetch(match, 1);
  g_autofree char *pattern = g_strdup_printf("^%s[ \t]*[:?]?=[ \t]*(.*\\S)", name);
  g_auto(GStrv) values = source_matches(pattern, text);
  g_string_append(result, values[0] ? values[0] : "");
  return result->len > SOURCE_MAX_BYTES;
}

/* Without comments, with continued lines joined, and with plain variables replaced; empty if there
 * is no Makefile. */
static char *read_text(const char *folder) {
  g_autofree char *path = g_build_filename(folder, "Makefile", NULL);
  g_autofree char *raw = source_read(path, NULL);
  g_autoptr(GRegex) comment = g_regex_new("#.*|\\\\\r?\n", G_REGEX_RAW, 0, NULL);
  g_autoptr(GRegex) variable = g_regex_new("\\$[({](\\w+)[)}]", G_REGEX_RAW, 0, NULL);
  char *text = g_regex_replace_literal(comment, raw ? raw : "", -1, 0, " ", 0, NULL);
  for (int i = 0; i < EXPANSIONS && text; i++) {
    g_autofree char *before = text;
    text = g_regex_replace_eval(variable, before, -1, 0, 0, expand_variable, before, NULL);
  }
  return text ? text : g_strdup("");
}

static void add_path(GPtrArray *paths, const char *name, const char *folder) {
  g_autofree char *path = g_canonicalize_filename(name, folder);
  if (g_file_test(path, G_FILE_TEST_EXISTS) &&
      !g_ptr_array_find_with_equal_func(paths, path, g_str_equal, NULL))
    g_ptr_array_add(paths, g_steal_pointer(&path));
}

/* Such a folder holds one program, and no driver or other version of it. */
static bool is_source_folder(const char *folder) {
  return source_has("/(srcs?|sources?)$", folder);
}

static void add_folder(GPtrArray *candidates, const char *folder, unsigned depth) {
  g_autoptr(GPtrArray) entries = folder_list(folder, NULL);
  for (unsigned i = 0; i < entries->len; i++)
    if (g_str_has_suffix(entries->pdata[i], ".c"))
      add_path(candidates, entries->pdata[i], folder);
    else if (depth > 0 && !g_file_test(entries->pdata[i], G_FILE_TEST_IS_SYMLINK))
      add_folder(candidates, entries->pdata[i], depth - 1);
}

/* The C files of the folder, and those that the Makefile names as sources or objects. */
static GPtrArray *find_candidates(const char *folder, const char *top, const char *text) {
  GPtrArray *candidates = g_ptr_array_new_with_free_func(g_free);
  g_auto(GStrv) stems = source_matches("([\\w./-]++)(?<=\\.[co])", text);
  for (char **stem = stems; *stem; stem++) {
    (*stem)[strlen(*stem) - 1] = 'c';
    add_path(candidates, *stem, top);
  }
  add_folder(candidates, folder, is_source_folder(folder) ? SOURCE_DEPTH : 0);
  return candidates;
}

/* As a linker picks from a library: the file defines something that `program` calls, and nothing
 * that it has already. Other versions of the solution, which often lie beside it, fail this.
 * If `takes_all`, the file need not be called: it may hold only variables. */
static bool is_needed(const char *code, const char *program, bool takes_all) {
  g_auto(GStrv) offered = source_functions(code);
  g_auto(GStrv) defined = source_functions(program);
  g_auto(GStrv) called = source_matches("\\b(\\w+)\\s*\\(", program);
  bool is_called = takes_all;
  for (char **name = offered; *name; name++) {
    if (g_strv_contains(driver_functions, *name) || g_strv_contains((const char **)defined, *name))
      return false;
    is_called |= g_strv_contains((const char **)called, *name);
  }
  return is_called;
}

static char *read_code(const char *path) {
  g_autofree char *text = source_read(path, NULL);
  return source_code(text ? text : "");
}

static void pick_sources(makefile *self, GPtrArray *candidates, const char *code, bool takes_all) {
  g_autoptr(GString) program = g_string_new(code);
  for (unsigned i = 0; i < self->sources->len; i++) {
    g_autofree char *earlier = read_code(self->sources->pdata[i]);
    g_string_append_printf(program, "\n%s", earlier);
  }
  /* A file that is taken may need one that was passed over, so the search starts again. */
  for (unsigned i = 0; i < candidates->len;) {
    g_autofree char *offer = read_code(candidates->pdata[i]);
    if (!is_needed(offer, program->str, takes_all)) {
      i++;
      continue;
    }
    g_string_append_printf(program, "\n%s", offer);
    g_ptr_array_add(self->sources, g_ptr_array_steal_index(candidates, i));
    i = 0;
  }
}

/* Of CFLAGS, the words that change what the code does or how fast it runs. NULL if it is not set.
 */
static GStrv read_flags(const char *text) {
  g_auto(GStrv) values = source_matches("^CFLAGS[ \t]*[:?+]?=(.*)", text);
  if (!*values)
    return NULL;
  g_autofree char *joined = g_strjoinv(" ", values);
  /* A level may also be set outside CFLAGS. With none at all, the compiler does not optimize. */
  g_autofree char *words =
      g_strconcat(source_has("(?<![\\w-])-O", text) ? "" : "-O0 ", joined, NULL);
  return source_matches(
      "(?<!\\S)(-O[0-3gs]?|-Ofast|-D\\w+(?:=[\\w.]+)?|-fno-strict-aliasing|-fwrapv)(?!\\S)", words);
}

void makefile_read(makefile *self, const char *folder, const char *code) {
  if (!self->includes) {
    self->includes = g_ptr_array_new_with_free_func(g_free);
    self->sources = g_ptr_array_new_with_free_func(g_free);
  }
  if (!folder)
    return;
  g_autofree char *own = g_canonicalize_filename(folder, NULL);
  g_autofree char *top = g_canonicalize_filename(is_source_folder(own) ? ".." : ".", own);
  g_autofree char *text = read_text(own);
  if (*text) {
    g_free(top);
    top = g_strdup(own);
  } else {
    g_free(text);
    text = read_text(top);
  }
  self->has_makefile |= *text != 0;
  self->has_m32 |= source_has("-m32\\b", text);
  GStrv flags = read_flags(text);
  if (flags) {
    g_strfreev(self->flags);
    self->flags = flags;
    self->has_only_gcc = source_has("\\bgcc\\b", text) && !source_has("\\bclang\\b", text);
  }
  g_auto(GStrv) includes = source_matches("(?<![\\w-])-I[ \t]*(\\S+)", text);
  for (char **each = includes; *each; each++)
    add_path(self->includes, *each, top);
  g_autoptr(GPtrArray) candidates = find_candidates(own, top, text);
  pick_sources(self, candidates, code, false);
  if (is_source_folder(own))
    pick_sources(self, candidates, code, true);
}

void makefile_clear(makefile *self) {
  g_clear_pointer(&self->flags, g_strfreev);
  g_clear_pointer(&self->includes, g_ptr_array_unref);
  g_clear_pointer(&self->sources, g_ptr_array_unref);
}
