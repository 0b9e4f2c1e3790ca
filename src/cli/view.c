/* snug view: draws what allocators do with a trace, as a web page or as text. */
#include "command.h"
#include "options/lab.h"
#include "options/output.h"
#include "options/strategy.h"
#include "options/value.h"

#include "io/message.h"
#include "lab/solution/simplify.h"
#include "lab/solution/verdict.h"
#include "trace/load.h"
#include "view/capture.h"
#include "view/page.h"
#include "view/terminal.h"

enum {
  MAX_ALLOCATORS = 12,       /* side by side */
  MAX_PAGE_BYTES = 10000000, /* a page should open at once, and go by mail */
};

static guint64 opening_option; /* 0 without --at */
static gboolean stepping;

static gboolean parse_at(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  return g_ascii_string_to_unsigned(value, 10, 1, TRACE_MAX_OPS, &opening_option, NULL) ||
         option_refuse(error, option, "the number of an operation, from 1", value);
}

static const GOptionEntry view_options[] = {
    {"at", 0, 0, G_OPTION_ARG_CALLBACK, parse_at,
     "Start at this operation, and keep the most detail around it", "N"},
    {"step", 0, 0, G_OPTION_ARG_NONE, &stepping, "Without -o: wait for Enter after each operation",
     NULL},
    G_OPTION_ENTRY_NULL,
};

static int show_lines(const capture_plan *plan, size_t shares) {
  g_autoptr(heap_history) history = capture(plan, shares);
  if (!history)
    return STATUS_USAGE;
  terminal_print(history, opening_option, stepping);
  return history_first_failure(history) ? STATUS_FAULT : STATUS_OK;
}

static int write_page(const heap_history *history, const GString *page, output *file) {
  fputs(page->str, file->stream);
  if (!output_commit(file))
    return STATUS_USAGE;
  const history_run *failed = history_first_failure(history);
  if (failed)
    note("%s fails at operation %zu: %s", failed->name, failed->fault_moment, failed->fault);
  if (file->draft)
    note("wrote %s%s; open it in a browser", output_path,
         history->frame_interval ? ", with parts of this long trace summarized" : "");
  return failed ? STATUS_FAULT : STATUS_OK;
}

/* A trace that compresses badly is captured again, on half the budget. */
static int show_page(const capture_plan *plan, size_t shares, output *file) {
  for (;; shares *= 2) {
    g_autoptr(heap_history) history = capture(plan, shares);
    g_autoptr(GString) page = history ? page_render(history, plan->rules) : NULL;
    if (!page)
      return STATUS_USAGE;
    if (page->len < MAX_PAGE_BYTES)
      return write_page(history, page, file);
  }
}

static bool suits_options(const trace *source) {
  if (opening_option > source->op_count)
    fail("--at %" G_GUINT64_FORMAT " is past the end of %s, which has %zu operations",
         opening_option, source->path, source->op_count);
  else if (!output_path && source->op_count > TERMINAL_MAX_OPS)
    fail_usage("%s has %zu operations, and text is for up to %d; draw it with -o heap.html",
               source->path, source->op_count, TERMINAL_MAX_OPS);
  else
    return true;
  return false;
}

/* `record` and `tags` are of --mm, or NULL. */
static int show(const trace *source, const lab_rules *rules, const GArray *choices,
                const trial *record, tag_reader *tags, output *file) {
  capture_plan plan = {.source = source,
                       .rules = rules,
                       .strategies = choices,
                       .heap_limit = lab_options.heap_limit,
                       .record = record,
                       .tags = tags,
                       .record_path = mm_option,
                       .opening = opening_option};
  size_t count = choices->len + (record != NULL);
  if (count > MAX_ALLOCATORS)
    return fail_usage("%zu allocators are too many to draw; the limit is %d", count,
                      MAX_ALLOCATORS);
  return output_path ? show_page(&plan, count, file) : show_lines(&plan, count);
}

static int show_with_solution(const trace *source, const GArray *choices, output *file) {
  g_autoptr(GError) error = NULL;
  g_autoptr(solution) subject = solution_open(mm_option, &lab_options, &error);
  if (!subject)
    return fail("%s", error->message);
  /* The solution gets a copy, so that the page numbers the operations as the file does. */
  g_autofree trace_op *ops = g_memdup2(source->ops, source->op_count * sizeof *ops);
  g_autofree trace_origin *origins = g_memdup2(source->origins, source->op_count * sizeof *origins);
  trace simplified = *source;
  simplified.ops = ops;
  simplified.origins = origins;
  simplify_trace(&simplified, subject->rules);
  progress("running %s", subject->path);
  g_autoptr(trial) record = trial_record(subject, &simplified);
  g_autoptr(tag_reader) tags = trial_never_ran(record) ? NULL : tag_reader_new(subject, record);
  progress_end();
  if (trial_never_ran(record))
    return verdict_report_not_run(record, subject);
  int status = show(source, subject->rules, choices, record, tags, file);
  if (trial_has_fault(record) && status == STATUS_FAULT)
    note("'snug check' finds the line of %s that is at fault", mm_option);
  return status;
}

static int run(char **operands) {
  if (stepping && (output_path || g_str_equal(operands[0], "-")))
    return fail_usage("--step is for text in a terminal, and for a trace in a file");
  g_autoptr(GArray) choices = solution_options_agree() ? strategies_chosen("snug") : NULL;
  g_autoptr(output) file = choices ? output_open(output_path, output_flags()) : NULL;
  g_autoptr(trace) source = file ? traces_load_one(operands[0]) : NULL;
  if (!source || !suits_options(source))
    return STATUS_USAGE;
  if (mm_option)
    return show_with_solution(
        source, strategies_requested() ? choices : g_array_set_size(choices, 0), file);
  const lab_rules *rules = traces_rules(&(GPtrArray){(void *[]){source}, 1}, lab_options.rules);
  return show(source, rules, choices, NULL, NULL, file);
}

const command view_command = {
    .name = "view",
    .operands = "TRACE",
    .summary = "Draw the heap through a trace, as a web page or in the terminal",
    .details = "With -o, writes one page that works offline. Without, prints each operation of a\n"
               "short trace and a line of blocks: [#ID SIZE] is used and (SIZE) is free.\n\n"
               "Examples:\n"
               "  snug view -o heap.html app.rep.gz\n"
               "  snug view -o fits.html --strategy implicit-first,implicit-best short.rep\n"
               "  snug view -o mine.html --mm mm.c short.rep\n"
               "  snug view --step --strategy explicit-lifo --textbook short.rep\n",
    .options = {output_options, view_options, strategy_options, mm_options, rules_options,
                heap_limit_options, solution_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
