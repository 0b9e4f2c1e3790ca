#include "read.h"

#include "callers.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
  MAX_WORDS = 4,        /* on a line: "m ID SIZE ALIGNMENT", or a whole header */
  MAX_WORD_LENGTH = 31, /* any 64-bit number fits */
  MAX_TITLE = 1024,     /* bytes that are kept of the comment under the signature */
  MAX_COMMENT = 16384,  /* bytes that are kept of a comment */
  HEADER_FIELDS = 4,
  HEADER_OPS = 2, /* the field that counts the ops, in all three headers */
};

typedef struct reader {
  gzFile file;
  bool at_end;
  uint32_t line;
  char words[MAX_WORDS][MAX_WORD_LENGTH + 1]; /* of that line */
  unsigned word_count;

  bool has_signature;
  char comment[MAX_COMMENT + 1]; /* of that line, if it is below the signature */
  size_t comment_length;
  char title[MAX_TITLE + 1]; /* the comment under the signature */
  unsigned pointer_size;
  callers_reader callers;
  GArray *op_callers; /* NULL as long as `builder` is */
  uint64_t header[HEADER_FIELDS];
  unsigned header_count;
  size_t op_count; /* surplus ops included */
  bool has_size;
  uint64_t last_size;
  trace_builder *builder; /* NULL if the ops are only to be parsed */
} reader;

/* Lines and words */

/* Gives '\n' for each of LF, CRLF and CR. */
static int next_char(reader *self) {
  int c = gzgetc(self->file);
  if (c != '\r')
    return c;
  c = gzgetc(self->file);
  if (c != '\n' && c != -1)
    gzungetc(c, self->file);
  return '\n';
}

static bool check_stream(reader *self, GError **error) {
  int status;
  gzerror(self->file, &status);
  if (status == Z_OK)
    return true;
  if (status == Z_ERRNO)
    return trace_refuse(error, "%s", g_strerror(errno));
  return trace_refuse(error, "the gzip data is %s",
                      status == Z_BUF_ERROR ? "cut short" : "damaged");
}

static bool add_to_word(reader *self, size_t length, int c, GError **error) {
  if (c < ' ' || c == 0x7f)
    return trace_refuse(error, "the byte 0x%02x is not text; a trace is ASCII or UTF-8", c);
  if (length == 0 && self->word_count++ == MAX_WORDS)
    return trace_refuse(error, "too many fields for a line of a trace");
  if (length == MAX_WORD_LENGTH)
    return trace_refuse(error, "a field is too long for a line of a trace");
  char *word = self->words[self->word_count - 1];
  word[length] = (char)c;
  word[length + 1] = '\0';
  if (self->line == 1 && strcmp(word, "\xef\xbb\xbf") == 0) /* a byte order mark */
    self->word_count--;
  return true;
}

static bool read_words(reader *self, GError **error) {
  if (++self->line == UINT32_MAX)
    return trace_refuse(error, "too many lines");
  self->word_count = 0;
  self->comment_length = 0;
  size_t length = 0;
  bool in_comment = false;
  int c;
  while ((c = next_char(self)) != '\n' && c != -1) {
    if (in_comment && self->has_signature && self->comment_length < MAX_COMMENT)
      self->comment[self->comment_length++] = (char)c;
    in_comment |= c == '#';
    if (in_comment || g_ascii_isspace(c) || self->word_count == 0)
      length = 0;
    if (!in_comment && !g_ascii_isspace(c) && !add_to_word(self, length++, c, error))
      return false;
  }
  self->at_end = c == -1;
  return !self->at_end || check_stream(self, error);
}

static bool refuse_word(const char *word, const char *expected, GError **error) {
  g_autofree char *shown = g_strescape(word, NULL);
  return trace_refuse(error, "expected %s, found \"%s\"", expected, shown);
}

static bool parse_number(const char *word, const char *what, uint64_t *value, GError **error) {
  return g_ascii_string_to_unsigned(word, 10, 0, UINT64_MAX, value, NULL) ||
         refuse_word(word, what, error);
}

/* Headers */

static bool parse_signature(reader *self, GError **error) {
  self->has_signature = true;
  if (self->word_count == 2 && strcmp(self->words[1], G_STRINGIFY(TRACE_VERSION)) == 0)
    return true;
  return trace_refuse(error, "this snug reads only \"%s %d\"", TRACE_SIGNATURE, TRACE_VERSION);
}

static void parse_header_comment(reader *self) {
  const char *text = g_strstrip(self->comment);
  uint64_t size = 0;
  if (g_str_has_prefix(text, TRACE_POINTER_SIZE " ") &&
      g_ascii_string_to_unsigned(text + strlen(TRACE_POINTER_SIZE " "), 10, 1, 16, &size, NULL))
    self->pointer_size = (unsigned)size;
  else if (self->line == 2)
    g_strlcpy(self->title, text, sizeof self->title);
}

static bool parse_comment(reader *self, GError **error) {
  self->comment[self->comment_length] = '\0';
  bool may_name_callers = self->builder && (self->callers.tree || !self->op_count);
  if (may_name_callers && !callers_read(&self->callers, self->comment, error))
    return false;
  if (!self->op_count)
    parse_header_comment(self);
  return true;
}

static bool parse_header_fields(reader *self, GError **error) {
  for (unsigned i = 0; i < self->word_count; i++) {
    if (self->header_count == HEADER_FIELDS)
      return trace_refuse(error, "the header has more than %d numbers", HEADER_FIELDS);
    if (!parse_number(self->words[i], "a number of the header", &self->header[self->header_count++],
                      error))
      return false;
  }
  if (self->header_count == HEADER_FIELDS && self->header[HEADER_OPS] > TRACE_MAX_OPS)
    return trace_refuse(error, "the header promises %" PRIu64 " operations; the limit is %u",
                        self->header[HEADER_OPS], TRACE_MAX_OPS);
  return true;
}

static bool check_header(const reader *self, GError **error) {
  return self->header_count == 0 || self->header_count == HEADER_FIELDS ||
         trace_refuse(error, "the header has %u of its %d numbers", self->header_count,
                      HEADER_FIELDS);
}

/*   classic   heap size, ids, ops, weight (which its driver ignores)
 *   2012      weight, ids, ops, 0 or 1
 *   modern    weight, ids, ops, peak bytes */
static void apply_header(const uint64_t header[HEADER_FIELDS], trace *result) {
  if (header[0] > TRACE_THROUGHPUT_ONLY) {
    result->rules = &rules_table[RULES_CLASSIC];
  } else {
    result->rules = &rules_table[header[3] > 1 ? RULES_MODERN : RULES_2012];
    result->weight = (trace_weight)header[0];
  }
}

/* Operations */

static bool parse_id(const char *word, uint32_t *id, GError **error) {
  uint64_t value = TRACE_NULL_ID;
  if (strcmp(word, "-1") != 0 &&
      !g_ascii_string_to_unsigned(word, 10, 0, TRACE_NULL_ID - 1, &value, NULL))
    return refuse_word(word, "an id from 0 to 4294967294", error);
  *id = (uint32_t)value;
  return true;
}

static bool parse_size(reader *self, GError **error) {
  self->has_size = true;
  if (self->words[2][0] == '-')
    return refuse_word(self->words[2], "a size that is not negative", error);
  return parse_number(self->words[2], "a size in bytes", &self->last_size, error);
}

static bool parse_call(reader *self, trace_call *call, GError **error) {
  static const struct {
    const char *text;
    unsigned words;
  } forms[] = {
      [TRACE_MALLOC] = {"a ID SIZE", 3},
      [TRACE_FREE] = {"f ID", 2},
      [TRACE_REALLOC] = {"r ID SIZE", 3},
      [TRACE_CALLOC] = {"c ID SIZE", 3},
      [TRACE_ALIGNED] = {"m ID SIZE ALIGNMENT", 4},
      [TRACE_WRITE] = {"w ID SIZE", 3},
  };
  static const char letters[] = TRACE_OP_LETTERS;
  const char *letter = strchr(letters, self->words[0][0]);
  if (!letter || self->words[0][1])
    return refuse_word(self->words[0], "an operation (a, f, r, c, m or w)", error);
  call->kind = (trace_op_kind)(letter - letters);

  /* Course traces leave out the size to repeat the one before. On a last line with no line end,
   * a file that was cut short is the likelier reason. */
  bool repeats_size = call->kind == TRACE_MALLOC && self->word_count == 2 && self->has_size &&
                      !self->has_signature && !self->at_end;
  call->changes_id = call->kind == TRACE_REALLOC && self->word_count == 4 && self->has_signature;
  if (self->word_count != forms[call->kind].words && !repeats_size && !call->changes_id)
    return trace_refuse(error, "expected \"%s\"%s", forms[call->kind].text,
                        self->at_end ? "; the file may be cut short" : "");
  if (!parse_id(self->words[1], &call->id, error) ||
      (self->word_count > 2 && !parse_size(self, error)))
    return false;
  call->size = self->last_size;
  if (call->changes_id)
    return parse_id(self->words[3], &call->new_id, error);
  return call->kind != TRACE_ALIGNED ||
         parse_number(self->words[3], "an alignment", &call->alignment, error);
}

static bool parse_op(reader *self, GError **error) {
  if (!check_header(self, error))
    return false;
  self->op_count++;
  if (self->header_count && self->op_count > self->header[HEADER_OPS])
    return true;
  if (self->callers.tree)
    g_array_append_val(self->op_callers, self->callers.current);
  trace_call call = {.line = self->line};
  return parse_call(self, &call, error) &&
         (!self->builder || trace_builder_add(self->builder, call, error));
}

/* The file */

static bool parse_line(reader *self, GError **error) {
  if (self->comment_length && !parse_comment(self, error))
    return false;
  if (self->word_count == 0)
    return true;
  if (self->op_count == 0 && !self->has_signature) {
    if (self->header_count == 0 && strcmp(self->words[0], TRACE_SIGNATURE) == 0)
      return parse_signature(self, error);
    if (g_ascii_isdigit(self->words[0][0]))
      return parse_header_fields(self, error);
  }
  return parse_op(self, error);
}

static bool parse_file(reader *self, GError **error) {
  while (!self->at_end)
    if (!read_words(self, error) || !parse_line(self, error))
      return false;
  if (self->word_count == 0 && self->line > 1)
    self->line--; /* nothing follows the last line end */
  if (!check_header(self, error))
    return false;
  if (self->op_count < self->header[HEADER_OPS])
    return trace_refuse(error, "the file is cut short: it has %zu of %" PRIu64 " operations",
                        self->op_count, self->header[HEADER_OPS]);
  if (self->op_count == 0 || (self->header_count && self->header[HEADER_OPS] == 0))
    return trace_refuse(error, "the trace has no operations");
  return true;
}

bool trace_is_likely(const char *path) {
  reader self = {.file = gzopen(path, "re")};
  if (!self.file)
    return false;
  bool is_valid = true;
  while (is_valid && !self.at_end && self.op_count == 0)
    is_valid = read_words(&self, NULL) && parse_line(&self, NULL);
  gzclose(self.file);
  return is_valid && self.op_count > 0;
}

trace *trace_read(const char *path, GError **error) {
  reader self = {.file =
                     strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path, "re")};
  if (!self.file) {
    trace_refuse(error, "%s: %s", path, g_strerror(errno));
    return NULL;
  }
  self.builder = trace_builder_new();
  self.op_callers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  bool parsed = parse_file(&self, error);
  gzclose(self.file);
  g_autoptr(trace) result = trace_builder_end(self.builder, path);
  result->callers = self.callers.tree;
  result->op_callers = (void *)g_array_free(self.op_callers, !result->callers);
  if (!parsed) {
    g_prefix_error(error, "%s:%u: ", path, self.line);
    return NULL;
  }
  if (self.header_count)
    apply_header(self.header, result);
  if (*self.title)
    result->comment = g_strdup(self.title);
  result->pointer_size = self.pointer_size;
  result->surplus_ops = self.op_count - result->op_count;
  return g_steal_pointer(&result);
}
