#include "slips.h"

#include "lab/solution/source.h"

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

bool slips_bare_macro(const char *line, const char *code) {
  g_autoptr(GRegex) regex = g_regex_new(
      "^\\s*#\\s*define\\s+(\\w+)(?:\\(\\s*(\\w+)\\s*\\)|\\s)(.*)", G_REGEX_RAW, 0, NULL);
  g_auto(GStrv) parts = g_regex_split(regex, line, 0);
  if (g_strv_length(parts) < 4)
    return false;
  return *parts[2] ? is_misread_argument(parts[1], parts[2], parts[3], code)
                   : is_misread_constant(parts[1], parts[3], code);
}

/* The name of a macro or function that finds a block's tag. */
#define LOCATOR "(?i:\\w*(?:hdr|header|ftr|footer)\\w*)"

/* How often `inner` starts the first argument of `outer`. Both are patterns. */
static unsigned count_uses(const char *outer, const char *inner, const char *code) {
  g_autofree char *pattern = g_strdup_printf("\\b(%s)\\s*\\(\\s*%s\\b", outer, inner);
  g_auto(GStrv) uses = source_matches(pattern, code);
  return g_strv_length(uses);
}

static bool lacks_locator(const char *reader, const char *block, const char *code) {
  g_autofree char *located =
      g_strdup_printf("\\b%s\\s*=\\s*(?:\\([^()]*\\)\\s*)?" LOCATOR "\\s*\\(", block);
  unsigned uses = count_uses(reader, block, code);
  return !source_has(LOCATOR, block) && count_uses(reader, LOCATOR, code) > uses &&
         count_uses(LOCATOR, block, code) > uses && !source_has(located, code);
}

bool slips_no_header(const char *line, const char *code) {
  g_auto(GStrv) calls = source_matches(
      "\\b(?=((?i:\\w*(?:size|alloc|free)\\w*)\\s*\\(\\s*\\w+)\\s*(?:\\([^()]*\\)\\s*)?[,)])",
      line);
  for (char **each = calls; *each && !strchr(line, '#'); each++) {
    g_auto(GStrv) names = source_matches("(\\w+)", *each);
    if (lacks_locator(names[0], names[1], code))
      return true;
  }
  return false;
}

bool slips_libc_call(const char *line, const char *code) {
  return source_has("(?<![\\w.>])(malloc|realloc|free)\\s*\\(", line) &&
         source_has("\\bmm_malloc\\s*\\([^;]*\\{", code) &&
         !source_has("#\\s*define\\s+(mm_)?malloc\\b", code);
}
