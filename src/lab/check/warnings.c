#include "warnings.h"

#include "lab/solution/compile.h"
#include "lab/solution/source.h"
#include "slips.h"

#include <stdlib.h>

static void add_compilers(GArray *warnings, const char *messages, warning_kind kind,
                          const char *message) {
  g_autofree char *pattern = g_strconcat(":([0-9]+):[0-9]+: ", message, NULL);
  g_auto(GStrv) lines = source_matches(pattern, messages);
  for (char **line = lines; *line; line++)
    g_array_append_vals(warnings, (&(warning){kind, (unsigned)strtoul(*line, NULL, 10)}), 1);
}

const char *warning_reason(warning_kind kind) {
  static const char *const reasons[WARNING_KIND_COUNT] = {
      [WARNING_UNINITIALIZED] = "has a variable that may be used before it has a value",
      [WARNING_NO_RETURN] = "can end without returning a value",
      [WARNING_BARE_MACRO] = "lacks parentheses, and is used where that changes its value",
      [WARNING_NO_EFFECT] = "compares with `==`, and does nothing with the result",
      [WARNING_EMPTY_BODY] = "is a branch with nothing in it",
      [WARNING_HIDDEN_GLOBAL] = "declares a variable that hides the global one",
      [WARNING_NEGATED_MASK] = "masks with `!`, which gives 0; `~` inverts the bits",
      [WARNING_NO_HEADER] = "gives a block where other lines give its header",
      [WARNING_LIBC_CALL] = "calls the C library's allocator, and not this one",
  };
  return reasons[kind];
}

static void add_slips(GArray *warnings, GStrv lines) {
  g_autofree char *code = g_strjoinv("\n", lines);
  for (unsigned i = 0; lines[i]; i++) {
    const char *line = lines[i];
    bool has_call = strchr(line, '(');
    bool is_found[WARNING_KIND_COUNT] = {
        [WARNING_BARE_MACRO] = strchr(line, '#') && slips_bare_macro(line, code),
        [WARNING_NEGATED_MASK] = strchr(line, '!') && source_has("(?<!&)&=?\\s*\\(?!\\(?\\d", line),
        [WARNING_NO_HEADER] = has_call && slips_no_header(line, code),
        [WARNING_LIBC_CALL] = has_call && slips_libc_call(line, code),
    };
    for (warning_kind kind = 0; kind < WARNING_KIND_COUNT; kind++)
      if (is_found[kind])
        g_array_append_vals(warnings, (&(warning){kind, i + 1}), 1);
  }
}

/* A macro for debugging may expand to nothing, and a parameter may hide a global on purpose. So
 * these warnings count only on a line that shows the slip itself. */
static bool is_telling(warning self, GStrv lines) {
  static const char *const patterns[WARNING_KIND_COUNT] = {
      [WARNING_NO_EFFECT] = "^(?!\\s*(if|while|for|dbg_|assert)).*==",
      [WARNING_EMPTY_BODY] = "^\\s*;|\\bif\\s*(\\((?:[^()]++|(?1))*\\))\\s*;",
      [WARNING_HIDDEN_GLOBAL] = "^\\s+[^()]*[=;]",
  };
  return self.line - 1 < g_strv_length(lines) &&
         (!patterns[self.kind] || source_has(patterns[self.kind], lines[self.line - 1]));
}

GArray *warnings_for(solution *subject) {
  GArray *warnings = g_array_new(FALSE, FALSE, sizeof(warning));
  add_slips(warnings, subject->code_lines);
  /* Those on the solution's other files have line numbers that mean nothing here. */
  g_autofree char *file = g_path_get_basename(subject->path),
                  *name = g_regex_escape_string(file, -1);
  g_autofree char *pattern = g_strdup_printf("(?:^|/)%s(:.*)", name);
  g_auto(GStrv) own = source_matches(pattern, compile_warnings(subject));
  g_autofree char *messages = g_strjoinv("\n", own);
  /* The declaration, to which gcc and clang add a note, is where the first value belongs. */
  add_compilers(warnings, messages, WARNING_UNINITIALIZED,
                "note: (?:.* declared here|initialize the variable)");
  add_compilers(warnings, messages, WARNING_UNINITIALIZED, "warning: .*uninitialized\\]");
  add_compilers(warnings, messages, WARNING_NO_RETURN, "warning: .*return-type\\]");
  add_compilers(warnings, messages, WARNING_NO_EFFECT, "warning: .*unused-(?:value|comparison)\\]");
  add_compilers(warnings, messages, WARNING_EMPTY_BODY, "warning: .*empty-body\\]");
  add_compilers(warnings, messages, WARNING_HIDDEN_GLOBAL,
                "warning: .*shadows a (?:global declaration|variable in the global)");
  for (unsigned i = warnings->len; i-- > 0;)
    if (!is_telling(g_array_index(warnings, warning, i), subject->code_lines))
      g_array_remove_index(warnings, i);
  return warnings;
}
