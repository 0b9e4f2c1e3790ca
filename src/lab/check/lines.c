#include "lines.h"

#include "lab/solution/source.h"

enum { TAB_WIDTH = 4 };

/* A function's lines, and the one that is asked about. All count from 1. */
typedef struct excerpt {
  GStrv code;
  unsigned first, last, own;
} excerpt;

static const char *line_at(excerpt self, unsigned number) {
  return self.code[number - 1];
}

static bool has(excerpt self, unsigned number, const char *pattern) {
  return source_has(pattern, line_at(self, number));
}

/* The function starts at the line with its parameters, and ends where its braces are all closed. */
static excerpt excerpt_around(const symbols *names, uint32_t place) {
  excerpt self = {.code = symbols_solution(names)->code_lines,
                  .first = symbols_line(names, symbols_start(names, place)),
                  .own = symbols_line(names, place)};
  unsigned count = g_strv_length(self.code);
  if (!self.first || self.own < self.first || self.own > count)
    return (excerpt){0};
  int depth = 0;
  for (self.last = self.first; self.last < count; self.last++) {
    for (const char *each = line_at(self, self.last); *each; each++)
      depth += (*each == '{') - (*each == '}');
    if (depth <= 0 && self.last >= self.own && has(self, self.last, "\\}"))
      break;
  }
  while (self.first > 1 && !has(self, self.first, "\\("))
    self.first--;
  return self;
}

static unsigned next_with(excerpt self, unsigned from, const char *pattern) {
  for (unsigned number = from; number <= self.last; number++)
    if (has(self, number, pattern))
      return number;
  return 0;
}

static unsigned last_with(excerpt self, unsigned from, const char *pattern) {
  for (unsigned number = from; number > self.first; number--)
    if (has(self, number, pattern))
      return number;
  return 0;
}

static unsigned indent_of(const char *line) {
  unsigned width = 0;
  for (; *line == ' ' || *line == '\t'; line++)
    width += *line == '\t' ? TAB_WIDTH : 1;
  return width;
}

/* By indentation, which also covers a branch without braces. */
static unsigned find_branch(excerpt self) {
  unsigned indent = indent_of(line_at(self, self.own));
  for (unsigned number = self.own - 1; number > self.first; number--)
    if (indent_of(line_at(self, number)) < indent && has(self, number, "^[\\s{}]*\\w"))
      return has(self, number, "^[\\s}]*(if|else)\\b") ? number : 0;
  return 0;
}

/* The requested size is the last parameter of both malloc and realloc. */
static unsigned find_size(excerpt self) {
  g_auto(GStrv) parameter = source_matches("(\\w+)\\s*\\)", line_at(self, self.first));
  if (!*parameter)
    return 0;
  g_autofree char *assignment = g_strdup_printf("(\\w+)\\s*\\+?=(?!=)[^;]*\\b%s\\b", *parameter);
  for (unsigned number = self.own - 1; number > self.first; number--) {
    g_auto(GStrv) variable = source_matches(assignment, line_at(self, number));
    g_autofree char *use = *variable ? g_strdup_printf("\\b%s\\b", *variable) : NULL;
    if (use && has(self, self.own, use) && !has(self, number, "(alloc|fit|find)\\w*\\s*\\("))
      return number;
  }
  return 0;
}

unsigned lines_find(const symbols *names, uint32_t place, line_kind kind) {
  excerpt self = excerpt_around(names, place);
  if (!self.code)
    return 0;
  switch (kind) {
  case LINE_SIGNATURE:
    return self.first;
  case LINE_BRANCH:
    return find_branch(self);
  case LINE_TEST:
    return next_with(self, self.own, "\\bif\\b");
  case LINE_RETURN:
    return next_with(self, self.own, "\\breturn\\b");
  case LINE_LOOP:
    return last_with(self, self.own, "\\b(for|while)\\b");
  case LINE_MOVE:
    return last_with(self, self.last, "malloc\\s*\\(\\s*\\w+[^;]*;");
  case LINE_GROWTH:
    return next_with(self, self.first, "_sbrk\\s*\\(");
  default:
    return find_size(self);
  }
}

/* Of the lines that name the function around a place, after `before`. Those that declare or define
 * it are left out. */
static unsigned count_calls(const symbols *names, uint32_t place, const char *before) {
  const char *name = symbols_function(names, place);
  g_autofree char *code = g_strjoinv("\n", symbols_solution(names)->code_lines);
  g_autofree char *pattern =
      g_strdup_printf("^(?![\\w \\t]*\\b(?:void|int|bool|char|\\w+_t)[ \\t*]+\\Q%s\\E\\b)"
                      "%s(\\Q%s\\E)\\s*\\(",
                      name, before, name);
  g_auto(GStrv) calls = source_matches(pattern, code);
  return g_strv_length(calls);
}

bool lines_is_setter(const symbols *names, uint32_t place) {
  enum { MAX_STATEMENTS = 6, LEAST_CALLS = 2 };
  excerpt self = excerpt_around(names, place);
  if (!self.code || !has(self, self.first, ",") ||
      !source_has("(?i)write|set|put|mark|tag|pack", symbols_function(names, place)))
    return false;
  unsigned statements = 0;
  for (unsigned number = self.first; number <= self.last; number++)
    statements += has(self, number, "^(?!\\s*(dbg_|assert)).*;");
  return statements <= MAX_STATEMENTS && count_calls(names, place, ".*\\b") >= LEAST_CALLS;
}

bool lines_is_result_dropped(const symbols *names, uint32_t place) {
  unsigned calls = count_calls(names, place, ".*\\b");
  return calls && calls == count_calls(names, place, "[ \\t]*");
}
