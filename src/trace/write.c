#include "write.h"

#include "read.h"

#include <inttypes.h>

/* The 2012 driver checks each new block against every live one unless the header tells it not to.
 * More live blocks than this make it too slow to wait for; fewer would give up the check early. */
enum { MAX_RANGE_CHECKED_BLOCKS = 10000 };

/* printf here would double the time that recording adds to a program. */
static char *append_number(char *end, size_t number) {
  char digits[20];
  size_t count = 0;
  do
    digits[count++] = (char)('0' + number % 10);
  while (number /= 10);
  *end++ = ' ';
  while (count)
    *end++ = digits[--count];
  return end;
}

/* Returns the end of the text, which has no terminator. */
static char *format_op(trace_op op, uint32_t id, char *text) {
  *text++ = TRACE_OP_LETTERS[op.kind];
  text = id == TRACE_NULL_ID ? g_stpcpy(text, " -1") : append_number(text, id);
  if (op.kind != TRACE_FREE)
    text = append_number(text, op.size);
  return op.kind == TRACE_ALIGNED ? append_number(text, trace_op_alignment(op)) : text;
}

char *trace_op_text(const trace *self, size_t index, char text[TRACE_OP_TEXT_SIZE]) {
  *format_op(self->ops[index], self->origins[index].id, text) = '\0';
  return text;
}

void trace_write_header(const char *comment, unsigned pointer_size, FILE *stream) {
  fprintf(stream, "%s %d\n", TRACE_SIGNATURE, TRACE_VERSION);
  if (comment)
    fprintf(stream, "# %s\n", comment);
  if (pointer_size)
    fprintf(stream, "# %s %u\n", TRACE_POINTER_SIZE, pointer_size);
}

void trace_write_op(trace_op op, uint32_t id, FILE *stream) {
  char text[TRACE_OP_TEXT_SIZE];
  char *end = format_op(op, id, text);
  *end++ = '\n';
  fwrite_unlocked(text, 1, (size_t)(end - text), stream);
}

void trace_write(const trace *self, const char *comment, FILE *stream) {
  trace_write_header(comment, self->pointer_size, stream);
  for (size_t i = 0; i < self->op_count && !ferror(stream); i++)
    trace_write_op(self->ops[i], self->origins[i].id, stream);
}

/* The op as a malloc, free or realloc of a real block of at least one byte. */
static trace_op plain_op(trace_op op, bool is_live) {
  trace_op plain = {.kind = TRACE_MALLOC, .slot = op.slot, .size = MAX(op.size, 1)};
  if (is_live && op.size == 0)
    return (trace_op){.kind = TRACE_FREE, .slot = op.slot};
  if (is_live)
    plain.kind = TRACE_REALLOC;
  return plain;
}

/* The classic driver fails a correct realloc if the low byte of the id is 128 or more. */
static uint32_t id_after(uint32_t id, const lab_rules *rules) {
  id++;
  return rules->generation == RULES_CLASSIC && id % 256 == 128 ? id + 128 : id;
}

typedef struct plain_counts {
  size_t ids, ops, unchanged;
} plain_counts;

/* Every block gets a new id, since the drivers keep a freed id's pointer. Without a stream, only
 * counts. */
static plain_counts write_plain_ops(const trace *self, const lab_rules *rules, FILE *stream) {
  struct {
    bool is_live;
    uint32_t id;
  } *blocks = g_malloc0_n(self->slot_count, sizeof *blocks);
  plain_counts counts = {0};
  uint32_t next_id = 0;
  for (size_t i = 0; i < self->op_count; i++) {
    trace_op op = self->ops[i];
    if (op.kind == TRACE_WRITE || op.slot == 0)
      continue;
    trace_op plain = plain_op(op, blocks[op.slot].is_live);
    blocks[op.slot].is_live = plain.kind != TRACE_FREE;
    if (plain.kind == TRACE_MALLOC) {
      blocks[op.slot].id = next_id;
      counts.ids = next_id + 1;
      next_id = id_after(next_id, rules);
    }
    counts.ops++;
    counts.unchanged += plain.kind == op.kind && plain.size == op.size;
    if (stream)
      trace_write_op(plain, blocks[op.slot].id, stream);
  }
  g_free(blocks);
  return counts;
}

size_t trace_write_for_driver(const trace *self, const lab_rules *rules, FILE *stream) {
  /* A smaller number would make the header look like another generation's. */
  uint64_t peak = MAX(self->peak_bytes, TRACE_THROUGHPUT_ONLY + 1);
  uint64_t first = self->weight, last = peak;
  if (rules->generation == RULES_CLASSIC) {
    first = MIN(peak, INT32_MAX);
    last = TRACE_SCORED;
  } else if (rules->generation == RULES_2012) {
    last = self->slot_count > MAX_RANGE_CHECKED_BLOCKS;
  }
  plain_counts counts = write_plain_ops(self, rules, NULL);
  fprintf(stream, "%" PRIu64 "\n%zu\n%zu\n%" PRIu64 "\n", first, counts.ids, counts.ops, last);
  write_plain_ops(self, rules, stream);
  return self->op_count - counts.unchanged;
}
