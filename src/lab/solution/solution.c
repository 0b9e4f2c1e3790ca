#include "solution.h"

#include "io/output.h"
#include "source.h"

#include <glib/gstdio.h>

/* For one trace: more lets a slower solution finish, and makes a class wait for it. */
enum { DEFAULT_SECONDS = 30 };

static char *checker_type_of(const char *code) {
  g_auto(GStrv) types =
      source_matches("(?<!static )(?<!inline )\\b(void|int|bool|_Bool)\\s+mm_checkheap\\s*"
                     "\\(\\s*(int\\s*\\w*|void|bool\\s*\\w*)?\\s*\\)",
                     code);
  return g_strdup(types[0]);
}

/* Courses that do not ask for mm_realloc leave it out, or hand out one that only returns NULL. */
static bool lacks_realloc(const solution *self, const char *code) {
  return !self->interface->adapter && !self->settings->adapter && !self->needs.sources->len &&
         (!source_has("realloc\\b", code) ||
          source_has("\\bmm_realloc\\s*\\([^;{}]*\\)\\s*\\{\\s*return\\s+NULL\\s*;\\s*\\}", code));
}

static void read_surroundings(solution *self, const char *code) {
  const lab_settings *settings = self->settings;
  g_autofree char *beside = g_path_get_dirname(self->path);
  /* The files beside a loose submission are other students'. */
  bool is_alone = self->is_binary || (settings->is_grading && g_str_equal(self->root, self->path));
  makefile_read(&self->needs, is_alone ? NULL : beside, code);
  self->own_source_count = self->needs.sources->len;
  /* A class is compiled alike, whatever a student's Makefile says. */
  bool had_m32 = self->needs.has_m32, had_makefile = self->needs.has_makefile;
  if (settings->is_grading) {
    g_clear_pointer(&self->needs.flags, g_strfreev);
    self->needs.has_m32 = self->needs.has_makefile = self->needs.has_only_gcc = false;
  }
  makefile_read(&self->needs, settings->handout, code);
  self->has_courses_bits = self->needs.has_makefile;
  if (!self->has_courses_bits) {
    self->needs.has_m32 = had_m32;
    self->needs.has_makefile = had_makefile;
  }
  const char *handout = settings->handout ? settings->handout : beside;
  self->course = course_new(settings->is_grading ? NULL : handout,
                            settings->rules ? settings->rules : self->generation, settings->rules);
  self->rules = &self->course->rules;
}

solution *solution_open_in(const char *root, const char *path, const lab_settings *settings,
                           GError **error) {
  output_protect(path);
  bool is_binary = !settings->is_grading && source_is_binary(path);
  g_autofree char *text = is_binary ? g_strdup("") : source_read(path, error);
  if (!text)
    return NULL;
  g_autofree char *code = source_code(text);
  const interface *calls = settings->adapter ? &interface_of_user
                           : is_binary       ? interface_of_libc
                                             : interface_of(code);
  if (!calls) {
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                "%s: not a malloc lab solution: it has no mm_init and defines no malloc; "
                "another interface needs --adapter",
                path);
    return NULL;
  }
  solution *self = g_new0(solution, 1);
  self->path = g_strdup(path);
  self->root = g_strdup(root);
  self->settings = settings;
  self->is_binary = is_binary;
  self->interface = calls;
  self->lines = source_lines(text);
  g_autofree char *joined = g_strjoinv("\n", self->lines), *bare = source_code(joined);
  self->code_lines = g_strsplit(bare, "\n", -1);
  bool is_adapted = calls->adapter || settings->adapter;
  self->generation = &rules_table[is_adapted ? RULES_CLASSIC : interface_generation(code)];
  read_surroundings(self, code);
  self->checker_type = checker_type_of(code);
  self->lacks_realloc = lacks_realloc(self, code);
  self->seconds = settings->seconds ? settings->seconds : DEFAULT_SECONDS;
  self->may_change_bits =
      !settings->bits && !is_adapted && self->generation->generation == RULES_CLASSIC;
  self->bits = settings->bits ? settings->bits : 64;
  /* The classic Makefile says -m32, and many courses have taken that out. */
  if (self->may_change_bits && self->needs.has_m32)
    self->bits = 32;
  return self;
}

solution *solution_open(const char *path, const lab_settings *settings, GError **error) {
  return solution_open_in(path, path, settings, error);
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
    g_free(build->folder);
    g_free(build->messages);
  }
  makefile_clear(&self->needs);
  course_free(self->course);
  g_free(self->path);
  g_free(self->root);
  g_free(self->warnings);
  g_strfreev(self->lines);
  g_strfreev(self->code_lines);
  g_free(self->checker_type);
  g_free(self);
}
