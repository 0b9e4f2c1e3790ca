#include "explain.h"

#include "diagram.h"
#include "hints.h"
#include "io/message.h"
#include "layout.h"
#include "listing.h"

#include <inttypes.h>

enum { TEXT_WIDTH = 96, SHOWN_READS = 4 };

void explain_aside(const char *label, const char *text) {
  printf("%s%s:%s", style(stdout, STYLE_YELLOW), label, style(stdout, STYLE_PLAIN));
  int indent = (int)strlen(label) + 1, column = indent;
  for (const char *word = text; *word; word += *word != '\0') {
    int length = (int)strcspn(word, " \n");
    if (word > text && (word[-1] == '\n' || column + length >= TEXT_WIDTH))
      column = printf("\n%*s", indent, "") - 1;
    column += printf(" %.*s", length, word);
    word += length;
  }
  putchar('\n');
}

static void print_stack(const symbols *names, const job_stack *stack) {
  for (uint32_t i = 0; i < stack->depth; i++) {
    if (i > 1 && stack->places[i] == stack->places[i - 1])
      continue; /* a recursion is shown once */
    g_autofree char *place = symbols_place(names, stack->places[i]);
    g_autofree char *text = symbols_text(names, stack->places[i]);
    printf("  %s %s%s%s\n", i ? "from" : "  at", style(stdout, STYLE_BLUE), place,
           style(stdout, STYLE_PLAIN));
    if (text)
      printf("         %s\n", text);
  }
}

static void print_output(const trial *run) {
  g_auto(GStrv) lines = g_strsplit(run->output, "\n", -1);
  unsigned count = g_strv_length(lines);
  for (unsigned i = count - MIN(count, SHOWN_READS); i < count; i++)
    printf("  | %s\n", lines[i]);
}

static bool is_read(const job_outcome *outcome) {
  return outcome->verdict == VERDICT_UNWRITTEN_READ || outcome->verdict == VERDICT_OVERREAD;
}

static void print_place(const finding *found, const symbols *names) {
  const job_outcome *outcome = &found->failure->outcome;
  g_autofree char *op = listing_op(found->reproducer, outcome->op);
  printf("\n%s %s%s", outcome->in_checker ? "After" : "In", op,
         outcome->round > 1 ? ", of the second run" : "");
  if (outcome->stack.depth) {
    puts(":");
    print_stack(names, &outcome->stack);
  } else if (outcome->culprit.number) {
    printf(", where it %s %s:\n", is_read(outcome) ? "read" : "wrote",
           format_offset(outcome->culprit.offset).text);
    print_stack(names, &outcome->culprit_stack);
  } else if (found->last_touch) {
    puts(", whose last use of memory was:");
    print_stack(names, &found->last_touch->outcome.culprit_stack);
  } else {
    puts(".");
  }
  if (*found->failure->output) {
    puts("\nThe last that it printed:");
    print_output(found->failure);
  }
}

static char *describe_writer(const job_access *read, const symbols *names) {
  static const char *const owners[] = {[CONTENTS_FRESH] = "never written",
                                       [CONTENTS_PAYLOAD] = "the program's data, in a live block",
                                       [CONTENTS_STALE] = "the program's data, in a freed block"};
  if (read->contents < CONTENTS_WRITTEN)
    return g_strdup(owners[read->contents]);
  g_autofree char *place = symbols_place(names, read->writer_place);
  if (read->writer_op == JOB_INIT)
    return g_strdup_printf("written by %s, during mm_init", place);
  return g_strdup_printf("written by %s, in operation %u", place, read->writer_op + 1);
}

/* A pointer into the heap is shown as the offset that it points to. */
static char *describe_value(const job_access *read, const job_outcome *outcome) {
  uint64_t target = read->value - outcome->heap_address;
  return target <= outcome->heap_size ? g_strdup_printf("-> 0x%" PRIx64, target)
                                      : g_strdup_printf("=  0x%" PRIx64, read->value);
}

static void print_reads(const finding *found, const symbols *names) {
  const job_access *shown[SHOWN_READS], *read;
  size_t count = 0;
  for (size_t age = 0; count < SHOWN_READS && (read = finding_read(found, age)); age++) {
    size_t i = 0;
    while (i < count && shown[i]->offset != read->offset)
      i++;
    if (i == count)
      shown[count++] = read;
  }
  if (count)
    puts(finding_loop_length(found) ? "\nThe words of the heap that it keeps reading:"
                                    : "\nThe last words of the heap that it read:");
  while (count-- > 0) {
    g_autofree char *value = describe_value(shown[count], &found->failure->outcome);
    g_autofree char *writer = describe_writer(shown[count], names);
    printf("  %10s %-21s  %s\n", format_offset(shown[count]->offset).text, value, writer);
  }
}

/* What happened before the fault showed. */
static void print_causes(const finding *found, const symbols *names) {
  const trace *source = found->reproducer;
  if (found->origin) {
    const job_outcome *outcome = &found->origin->outcome;
    g_autofree char *op = listing_op(source, outcome->culprit.op);
    printf("\nThe word at %s, which led there, was written in %s:\n",
           format_offset(found->bad_word.offset).text, op);
    print_stack(names, &outcome->culprit_stack);
  }
  if (found->decisive_read) {
    const job_outcome *outcome = &found->decisive_read->outcome;
    g_autofree char *op = listing_op(source, outcome->op);
    printf("\nIt first went astray in %s, where it read %s, which it never wrote:\n", op,
           format_offset(outcome->culprit.offset).text);
    print_stack(names, &outcome->culprit_stack);
  }
  if (found->complaint) {
    g_autofree char *op = listing_op(source, found->complaint->outcome.op);
    printf("\nIts own mm_checkheap first objects after %s.\n", op);
    print_output(found->complaint);
  }
}

static void print_picture(const finding *found, const GArray *spans) {
  const job_outcome *outcome = &found->failure->outcome;
  const job_access *read = found->bad_word.number ? &found->bad_word : finding_read(found, 0);
  uint32_t kind = outcome->fault.kind;
  bool has_new_block = kind != REPLAY_OK && kind != REPLAY_NO_START && kind != REPLAY_NULL &&
                       kind != REPLAY_HEAP_LIMIT;
  puts("\nThe heap, with the blocks that were live before that call:");
  layout_span unused = layout_unused_gap(found->failure);
  if (unused.end)
    diagram_print(spans, unused.start, "room for the request");
  else if (outcome->verdict == VERDICT_OVERREAD)
    diagram_print(spans, outcome->culprit.offset + outcome->culprit.size - 1,
                  "the copy reads to here");
  else if (outcome->culprit.number)
    diagram_print(spans, outcome->culprit.offset, is_read(outcome) ? "the read" : "the write");
  else if (kind == REPLAY_OVERWRITTEN)
    diagram_print(spans, outcome->fault.victim_offset + (int64_t)outcome->fault.detail, "changed");
  else if (has_new_block)
    diagram_print(spans, outcome->fault.offset, "the block that it returned");
  else if (read)
    diagram_print(spans, read->offset, found->bad_word.number ? "the bad word" : "the last read");
  else
    diagram_print(spans, (int64_t)outcome->heap_size, NULL);
}

/* The earliest op that the evidence points to. */
static uint32_t first_bad_op(const finding *found) {
  uint32_t op = found->origin ? found->origin->outcome.culprit.op : JOB_INIT;
  if (found->decisive_read)
    op = MIN(op, found->decisive_read->outcome.op);
  return found->complaint ? MIN(op, found->complaint->outcome.op) : op;
}

void explain(const finding *found) {
  const trial *failure = found->failure;
  solution *subject = found->mode.subject;
  g_autoptr(symbols) names = symbols_open(subject, failure);
  g_autoptr(GArray) spans = layout_after(failure, failure->step_count, failure->outcome.heap_size);
  g_autofree char *headline = hints_headline(found);
  printf("%sfault:%s %s%s%s\n", style(stdout, STYLE_RED), style(stdout, STYLE_PLAIN),
         style(stdout, STYLE_BOLD), headline, style(stdout, STYLE_PLAIN));
  printf("\nFound in %s. This much of a trace shows it:\n", found->discovery);
  listing_print(failure, first_bad_op(found));
  print_place(found, names);
  if (found->mode.kind == MODE_PROBED || found->mode.kind == MODE_RESTARTED)
    print_reads(found, names);
  print_causes(found, names);
  print_picture(found, spans);
  g_autoptr(GPtrArray) hints = hints_for(found, spans, names);
  for (unsigned i = 0; i < hints->len; i++) {
    putchar('\n');
    explain_aside("hint", hints->pdata[i]);
  }
}
