#include "source.h"

#include <elf.h>
#include <errno.h>
#include <glib/gstdio.h>

/* Comments may be in any encoding. */
#define FLAGS (G_REGEX_RAW | G_REGEX_MULTILINE)

static char *refuse(GError **error, const char *path, const char *cause) {
  g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s: %s", path, cause);
  return NULL;
}

char *source_read(const char *path, GError **error) {
  GStatBuf status;
  if (g_stat(path, &status) != 0)
    return refuse(error, path, g_strerror(errno));
  if (!S_ISREG(status.st_mode))
    return refuse(error, path, "not a regular file; name the mm.c itself");
  if (status.st_size > SOURCE_MAX_BYTES)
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

bool source_is_binary(const char *path) {
  g_autoptr(GMappedFile) file =
      g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
  return file && g_mapped_file_get_length(file) > SELFMAG &&
         memcmp(g_mapped_file_get_contents(file), ELFMAG, SELFMAG) == 0;
}

static gboolean keep_line_ends(const GMatchInfo *match, GString *result, void *unused) {
  (void)unused;
  g_autofree char *dropped = g_match_info_fetch(match, 0);
  g_string_append_c(result, ' ');
  for (const char *each = dropped; *each; each++)
    if (*each == '\n')
      g_string_append_c(result, '\n');
  return FALSE;
}

/* A comment or a string that is not closed ends with the file or the line. */
char *source_code(const char *text) {
  g_autoptr(GRegex) regex =
      g_regex_new("/\\*.*?(\\*/|\\z)|//[^\n]*|'\\\\?\"'|\"(\\\\.|[^\"\\\\\n]++)*+\"?",
                  G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  char *code = g_regex_replace_eval(regex, text, -1, 0, 0, keep_line_ends, NULL, NULL);
  return code ? code : g_strdup(text);
}

GStrv source_lines(const char *text) {
  return g_regex_split_simple("\r\n|\n|\r", text, G_REGEX_RAW, 0);
}

bool source_has(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, FLAGS, 0);
}

GStrv source_matches(const char *pattern, const char *text) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, FLAGS, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  GPtrArray *groups = g_ptr_array_new();
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL))
    g_ptr_array_add(groups, g_match_info_fetch(match, 1));
  g_ptr_array_add(groups, NULL);
  return (GStrv)g_ptr_array_free(groups, FALSE);
}

GStrv source_functions(const char *code) {
  return source_matches("^(?!static\\b|else\\b)\\w[\\w \t*]*[\\s*](\\w+)\\s*\\([^;{}]*\\)\\s*\\{",
                        code);
}
