#include "solution.h"

#include "io/output.h"

#include <errno.h>
#include <glib/gstdio.h>

enum {
  /* Far above any real solution, and small enough to refuse a wrong file at once. */
  MAX_SOURCE_MIB = 4,
  /* For one trace: more lets a slower solution finish, and makes a class wait for it. */
  DEFAULT_SECONDS = 30,
};

static char *refuse(GError **error, const char *path, const char *cause) {
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: %s", path, cause);
  return NULL;
}

static char *read_source(const char *path, GError **error) {
  GStatBuf status;
  if (g_stat(path, &status) != 0)
    return refuse(error, path, g_strerror(errno));
  if (!S_ISREG(status.st_mode))
    return refuse(error, path, "not a regular file; name the mm.c itself");
  if (status.st_size > MAX_SOURCE_MIB << 20)
    return refuse(error, path, "too large to be a lab solution");
  g_autofree char *text = NULL;
  gsize length;
  if (!g_file_get_contents(path, &text, &length, error))
    return NULL;
  if (length == 0)
    return refuse(error, path, "the file is empty");
  if (strlen(text) != length)
    return refuse(error, path, "not C source: the file is binary, or was saved as UTF-16");
  return g_steal_pointer(&text);
}

/* The first group of the first match, or NULL. Comments may be in any encoding. */
static char *search(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static bool has(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* Without its comments and strings. One that is not closed ends with the file or the line. */
static char *bare_code(const char *text) {
  g_autoptr(GRegex) regex =
      g_regex_new("/\\*.*?(\\*/|\\z)|//[^\n]*|'\\\\?\"'|\"(\\\\.|[^\"\\\\\n]++)*+\"?",
                  G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  char *code = g_regex_replace_literal(regex, text, -1, 0, " ", 0, NULL);
  return code ? code : g_strdup(text);
}

static rules_generation generation_of(const char *code) {
  if (has("\\b(bool|_Bool)\\s+mm_init\\b", code))
    return RULES_MODERN;
  return has("\\bDRIVER\\b", code) && !has("\\bteam_t\\s+team\\b", code) ? RULES_2012
                                                                         : RULES_CLASSIC;
}

/* The classic Makefile says -m32, and many courses have taken that out. */
static bool has_32_bit_makefile(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *makefile = g_build_filename(folder, "Makefile", NULL);
  g_autofree char *text = read_source(makefile, NULL);
  return text && has("^[^#\n]*-m32\\b", text);
}

solution *solution_open(const char *path, const lab_settings *settings, GError **error) {
  output_protect(path);
  g_autofree char *text = read_source(path, error);
  if (!text)
    return NULL;
  g_autofree char *code = bare_code(text);
  if (!has("\\bmm_init\\b", code)) {
    refuse(error, path, "not a malloc lab solution: it has no mm_init");
    return NULL;
  }
  solution *self = g_new0(solution, 1);
  self->path = g_strdup(path);
  self->settings = settings;
  self->lines = g_regex_split_simple("\r\n|\n|\r", text, G_REGEX_RAW, 0);
  self->generation = &rules_table[generation_of(code)];
  self->rules = settings->rules ? settings->rules : self->generation;
  self->checker_type = search("(?<!static )(?<!inline )\\b(void|int|bool|_Bool)\\s+mm_checkheap\\s*"
                              "\\(\\s*(int\\s*\\w*|void|bool\\s*\\w*)?\\s*\\)",
                              code);
  self->seconds = settings->seconds ? settings->seconds : DEFAULT_SECONDS;
  self->may_change_bits = !settings->bits && self->generation->generation == RULES_CLASSIC;
  self->bits = settings->bits ? settings->bits : 64;
  if (self->may_change_bits && has_32_bit_makefile(path))
    self->bits = 32;
  return self;
}

void solution_change_bits(solution *self) {
  self->bits = self->bits == 64 ? 32 : 64;
}

void solution_free(solution *self) {
  for (size_t i = 0; i < 4; i++) {
    solution_build *build = &self->builds[i / 2][i % 2];
    if (build->path)
      g_unlink(build->path);
    g_free(build->path);
    g_free(build->messages);
  }
  g_free(self->path);
  g_strfreev(self->lines);
  g_free(self->checker_type);
  g_free(self);
}
