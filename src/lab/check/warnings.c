#include "warnings.h"

#include "lab/solution/compile.h"
#include "lab/solution/source.h"

#include <stdlib.h>

static void add_compilers(GArray *warnings, const char *messages, warning_kind kind,
                          const char *message) {
  g_autofree char *pattern = g_strconcat(":([0-9]+):[0-9]+: ", message, NULL);
  g_auto(GStrv) lines = source_matches(pattern, messages);
  for (char **line = lines; *line; line++)
    g_array_append_vals(warnings, (&(warning){kind, (unsigned)strtoul(*line, NULL, 10)}), 1);
}

/* With each pair of parentheses and what it holds replaced by a letter. */
static char *top_level(const char *text) {
  GString *rest = g_string_new(NULL);
  for (int depth = 0; *text; text++) {
    if (depth == 0)
      g_string_append_c(rest, *text == '(' ? 'x' : *text);
    depth += (*text == '(') - (*text == ')' && depth > 0);
  }
  return g_string_free(rest, FALSE);
}

#define SUM "\\w\\s*(?:[-+]|<<)\\s*\\w"

/* A product is misread after a division; a sum or a shift, beside any tighter operator. */
static bool is_misread_constant(const char *name, const char *body, const char *code) {
  g_autofree char *bare = top_level(body);
  bool is_sum = source_has(SUM, bare);
  g_autofree char *use = is_sum ? g_strdup_printf("[-*/%%~]\\s*%s\\b|\\b%s\\s*[*/%%]", name, name)
                                : g_strdup_printf("[/%%~]\\s*%s\\b", name);
  return (is_sum || source_has("\\w\\s*[*/]\\s*\\w", bare)) && source_has(use, code);
}

/* A macro's one argument is a sum somewhere, and the body multiplies it or casts it to a pointer to
 * more than a byte, without parentheses. */
static bool is_misread_argument(const char *name, const char *parameter, const char *body,
                                const char *code) {
  g_autofree char *tight = g_strdup_printf(
      "\\((?!\\s*(?:unsigned\\s+)?(?:char|void)\\s*\\*\\s*\\))[\\w\\s]+\\*+\\s*\\)\\s*%s\\b|"
      "[\\w)]\\s*[*/]\\s*%s\\b|\\b%s\\s*[*/]",
      parameter, parameter, parameter);
  if (!source_has(tight, body))
    return false;
  g_autofree char *use = g_strdup_printf("\\b%s\\s*\\(((?:[^()]++|\\((?1)\\))*)\\)", name);
  g_auto(GStrv) arguments = source_matches(use, code);
  for (char **each = arguments; *each; each++) {
    g_autofree char *bare = top_level(*each);
    if (source_has(SUM, bare))
      return true;
  }
  return false;
}

static bool is_misread(const char *line, const char *code) {
  g_autoptr(GRegex) regex = g_regex_new(
      "^\\s*#\\s*define\\s+(\\w+)(?:\\(\\s*(\\w+)\\s*\\)|\\s)(.*)", G_REGEX_RAW, 0, NULL);
  g_auto(GStrv) parts = g_regex_split(regex, line, 0);
  if (g_strv_length(parts) < 4)
    return false;
  return *parts[2] ? is_misread_argument(parts[1], parts[2], parts[3], code)
                   : is_misread_constant(parts[1], parts[3], code);
}

GArray *warnings_for(solution *subject) {
  GArray *warnings = g_array_new(FALSE, FALSE, sizeof(warning));
  g_autofree char *code = g_strjoinv("\n", subject->code_lines);
  for (unsigned i = 0; subject->code_lines[i]; i++)
    if (strchr(subject->code_lines[i], '#') && is_misread(subject->code_lines[i], code))
      g_array_append_vals(warnings, (&(warning){WARNING_BARE_MACRO, i + 1}), 1);
  const char *messages = compile_warnings(subject);
  /* The declaration, to which gcc and clang add a note, is where the first value belongs. */
  add_compilers(warnings, messages, WARNING_UNINITIALIZED,
                "note: (?:.* declared here|initialize the variable)");
  add_compilers(warnings, messages, WARNING_UNINITIALIZED, "warning: .*uninitialized\\]");
  add_compilers(warnings, messages, WARNING_NO_RETURN, "warning: .*return-type\\]");
  return warnings;
}
