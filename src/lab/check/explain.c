#include "explain.h"

#include "diagram.h"
#include "hints.h"
#include "io/message.h"
#include "layout.h"
#include "listing.h"
#include "suspects.h"

#include <inttypes.h>

enum { TEXT_WIDTH = 96, SHOWN_READS = 4 };

void explain_aside(FILE *out, const char *label, const char *text) {
  fprintf(out, "%s%s:%s", style(out, STYLE_YELLOW), label, style(out, STYLE_PLAIN));
  int indent = (int)strlen(label) + 1, column = indent;
  for (const char *word = text; *word; word += *word != '\0') {
    int length = (int)strcspn(word, " \n");
    if (word > text && (word[-1] == '\n' || column + length >= TEXT_WIDTH))
      column = fprintf(out, "\n%*s", indent, "") - 1;
    column += fprintf(out, " %.*s", length, word);
    word += length;
  }
  fputc('\n', out);
}

static void print_stack(FILE *out, const symbols *names, const job_stack *stack) {
  for (uint32_t i = 0; i < stack->depth; i++) {
    /* A recursion is shown once. */
    if ((i > 1 && stack->places[i] == stack->places[i - 1]) ||
        symbols_is_snugs(names, stack->places[i]))
      continue;
    g_autofree char *place = symbols_place(names, stack->places[i]);
    g_autofree char *text = symbols_text(names, stack->places[i]);
    fprintf(out, "  %s %s%s%s\n", i ? "from" : "  at", style(out, STYLE_BLUE), place,
            style(out, STYLE_PLAIN));
    if (text)
      fprintf(out, "         %s\n", text);
  }
}

static void print_output(FILE *out, const trial *run) {
  g_auto(GStrv) lines = g_strsplit(run->output, "\n", -1);
  unsigned count = g_strv_length(lines);
  for (unsigned i = count - MIN(count, SHOWN_READS); i < count; i++)
    fprintf(out, "  | %s\n", lines[i]);
}

static bool is_read(const job_outcome *outcome) {
  return outcome->verdict == VERDICT_UNWRITTEN_READ || outcome->verdict == VERDICT_OVERREAD;
}

static void print_place(FILE *out, const finding *found, const symbols *names) {
  const job_outcome *outcome = &found->failure->outcome;
  g_autofree char *op = listing_op(found->reproducer, outcome->op);
  fprintf(out, "\n%s %s%s", outcome->in_checker ? "After" : "In", op,
          outcome->round > 1 ? ", of the second run" : "");
  if (outcome->stack.depth) {
    fputs(":\n", out);
    print_stack(out, names, &outcome->stack);
  } else if (outcome->culprit.number) {
    fprintf(out, ", where it %s %s:\n", is_read(outcome) ? "read" : "wrote",
            format_offset(outcome->culprit.offset).text);
    print_stack(out, names, &outcome->culprit_stack);
  } else if (found->last_touch) {
    fputs(", whose last use of memory was:\n", out);
    print_stack(out, names, &found->last_touch->outcome.culprit_stack);
  } else {
    fputs(".\n", out);
  }
  if (*found->failure->output) {
    fputs("\nThe last that it printed:\n", out);
    print_output(out, found->failure);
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

static void print_reads(FILE *out, const finding *found, const symbols *names) {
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
    fprintf(out, "%s\n",
            finding_loop_length(found) ? "\nThe words of the heap that it keeps reading:"
                                       : "\nThe last words of the heap that it read:");
  while (count-- > 0) {
    g_autofree char *value = describe_value(shown[count], &found->failure->outcome);
    g_autofree char *writer = describe_writer(shown[count], names);
    fprintf(out, "  %10s %-21s  %s\n", format_offset(shown[count]->offset).text, value, writer);
  }
}

/* What happened before the fault showed. */
static void print_causes(FILE *out, const finding *found, const symbols *names) {
  const trace *source = found->reproducer;
  if (found->origin) {
    const job_outcome *outcome = &found->origin->outcome;
    g_autofree char *op = listing_op(source, outcome->culprit.op);
    fprintf(out, "\nThe word at %s, which led there, was written in %s:\n",
            format_offset(found->bad_word.offset).text, op);
    print_stack(out, names, &outcome->culprit_stack);
  }
  if (found->decisive_read) {
    const job_outcome *outcome = &found->decisive_read->outcome;
    g_autofree char *op = listing_op(source, outcome->op);
    fprintf(out, "\nIt first went astray in %s, where it read %s, which it never wrote:\n", op,
            format_offset(outcome->culprit.offset).text);
    print_stack(out, names, &outcome->culprit_stack);
  }
  if (found->complaint) {
    g_autofree char *op = listing_op(source, found->complaint->outcome.op);
    fprintf(out, "\nIts own mm_checkheap first objects after %s.\n", op);
    print_output(out, found->complaint);
  }
}

static void print_picture(FILE *out, const finding *found, const GArray *spans) {
  const job_outcome *outcome = &found->failure->outcome;
  const job_access *read = found->bad_word.number ? &found->bad_word : finding_read(found, 0);
  uint32_t kind = outcome->fault.kind;
  bool has_new_block = kind != REPLAY_OK && kind != REPLAY_NO_START && kind != REPLAY_NULL &&
                       kind != REPLAY_HEAP_LIMIT;
  fputs("\nThe heap, with the blocks that were live before that call:\n", out);
  layout_span unused = layout_unused_gap(found->failure);
  if (unused.end)
    diagram_print(out, spans, unused.start, "room for the request");
  else if (outcome->verdict == VERDICT_OVERREAD)
    diagram_print(out, spans, outcome->culprit.offset + outcome->culprit.size - 1,
                  "the copy reads to here");
  else if (outcome->culprit.number)
    diagram_print(out, spans, outcome->culprit.offset, is_read(outcome) ? "the read" : "the write");
  else if (kind == REPLAY_OVERWRITTEN)
    diagram_print(out, spans, outcome->fault.victim_offset + (int64_t)outcome->fault.detail,
                  "changed");
  else if (has_new_block)
    diagram_print(out, spans, outcome->fault.offset, "the block that it returned");
  else if (read)
    diagram_print(out, spans, read->offset,
                  found->bad_word.number ? "the bad word" : "the last read");
  else
    diagram_print(out, spans, (int64_t)outcome->heap_size, NULL);
}

/* The earliest op that the evidence points to. */
static uint32_t first_bad_op(const finding *found) {
  if (found->violation)
    return found->violation->op;
  uint32_t op = found->origin ? found->origin->outcome.culprit.op : JOB_INIT;
  if (found->decisive_read)
    op = MIN(op, found->decisive_read->outcome.op);
  return found->complaint ? MIN(op, found->complaint->outcome.op) : op;
}

static void print_headline(FILE *out, const finding *found) {
  bool is_advice = found->severity == SEVERITY_ADVICE;
  g_autofree char *headline = hints_headline(found);
  fprintf(out, "%s%s:%s %s%s%s\n", style(out, is_advice ? STYLE_YELLOW : STYLE_RED),
          is_advice ? "advice" : "fault", style(out, STYLE_PLAIN), style(out, STYLE_BOLD), headline,
          style(out, STYLE_PLAIN));
  if (!found->violation)
    return;
  g_autofree char *op = listing_op(found->reproducer, found->violation->op);
  g_autofree char *text = g_strdup_printf(
      "%s %s, %s.", found->violation->is_within_call ? "in" : "after", op, found->violation->text);
  explain_aside(out, "cause", text);
}

static void print_suspects(FILE *out, const finding *found) {
  g_autoptr(GArray) suspects = suspects_for(found);
  if (suspects->len)
    fputs("\nWhere to look, the likeliest first:\n", out);
  for (unsigned i = 0; i < suspects->len; i++) {
    suspect each = g_array_index(suspects, suspect, i);
    fprintf(out, "  %u. %s%s%s %s\n", i + 1, style(out, STYLE_BLUE), each.place,
            style(out, STYLE_PLAIN), each.reason);
    if (each.text)
      fprintf(out, "         %s\n", each.text);
  }
}

static void print_evidence(FILE *out, const finding *found, const GArray *spans) {
  print_place(out, found, found->names);
  bool has_tags = found->violation && found->violation->picture;
  if (has_tags) {
    g_autofree char *op = listing_op(found->reproducer, found->violation->op);
    fprintf(out, "\nThe heap by its own tags, %s %s:\n%s",
            found->violation->is_within_call ? "before" : "after", op, found->violation->picture);
  } else if (found->mode.kind == MODE_PROBED || found->mode.kind == MODE_RESTARTED) {
    print_reads(out, found, found->names);
  }
  print_causes(out, found, found->names);
  if (!has_tags)
    print_picture(out, found, spans);
}

static void print_finding(FILE *out, const finding *found, bool is_full) {
  const trial *failure = found->failure;
  g_autoptr(GArray) spans = layout_after(failure, failure->step_count, failure->outcome.heap_size);
  print_headline(out, found);
  print_suspects(out, found);
  fprintf(out, "\nFound in %s. This much of a trace shows it:\n", found->discovery);
  listing_print(out, failure, first_bad_op(found));
  if (is_full)
    print_evidence(out, found, spans);
  g_autoptr(GPtrArray) hints = hints_for(found, spans, found->names);
  for (unsigned i = 0; i < hints->len; i++) {
    fputc('\n', out);
    explain_aside(out, "hint", hints->pdata[i]);
  }
}

void explain(FILE *out, const GPtrArray *findings) {
  for (unsigned i = 0; i < findings->len; i++) {
    const finding *found = findings->pdata[i];
    if (i > 0)
      fputs(found->severity == SEVERITY_ADVICE ? "\n"
                                               : "\nAlso, and perhaps for the same reason:\n\n",
            out);
    print_finding(out, found, i == 0 && found->severity != SEVERITY_ADVICE);
  }
}
