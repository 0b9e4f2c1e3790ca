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

/* A product is misread after a division; a sum or a shift, beside any tighter operator. */
static bool is_misread(const char *line, const char *code) {
  g_auto(GStrv) product =
      source_matches("^\\s*#\\s*define\\s+(\\w+)\\s+\\w+\\s*[*/]\\s*\\w+\\s*$", line);
  g_auto(GStrv) sum =
      source_matches("^\\s*#\\s*define\\s+(\\w+)\\s+\\w+\\s*(?:[-+]|<<)\\s*\\w+\\s*$", line);
  if (!*product && !*sum)
    return false;
  g_autofree char *use = *product
                             ? g_strdup_printf("[/%%~]\\s*%s\\b", *product)
                             : g_strdup_printf("[-*/%%~]\\s*%s\\b|\\b%s\\s*[*/%%]", *sum, *sum);
  return source_has(use, code);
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
