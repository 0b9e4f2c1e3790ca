/* snug view: draws what allocators do with a trace, as a web page or as text. */
#include "command.h"
#include "heap_limit.h"
#include "message.h"
#include "option.h"
#include "output.h"
#include "solution/simplify.h"
#include "solution/verdict.h"
#include "traces.h"
#include "view/capture.h"
#include "view/page.h"
#include "view/terminal.h"

#include <unistd.h>

enum {
  MAX_ALLOCATORS = 12,       /* side by side */
  MAX_PAGE_BYTES = 10000000, /* a page should open at once, and go by mail */
};

/* What is to be drawn. */
typedef struct subjects {
  const trace *source;
  const lab_rules *rules;
  const GArray *strategies;
  const trial *record; /* of --mm, or NULL */
} subjects;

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

static const history_run *first_failure(const heap_history *history) {
  for (unsigned i = 0; i < history->runs->len; i++)
    if (((const history_run *)history->runs->pdata[i])->fault)
      return history->runs->pdata[i];
  return NULL;
}

/* Waits for Enter, and erases its echo. Returns false at the end of the input or at "q". */
static bool wait_for_reader(void) {
  char line[64];
  fflush(stdout);
  if (!fgets(line, sizeof line, stdin) || line[0] == 'q')
    return false;
  if (isatty(STDIN_FILENO) && *style(stdout, STYLE_PLAIN))
    fputs("\033[A\033[K", stdout);
  return true;
}

static void print_lines(const heap_history *history) {
  size_t last = 0;
  for (unsigned i = 0; i < history->runs->len; i++) {
    const history_run *run = history->runs->pdata[i];
    last = MAX(last, MAX(run->done, run->fault_moment));
  }
  if (stepping)
    note("Enter steps, and q then Enter ends");
  for (size_t moment = CLAMP(opening_option, 1, last); moment <= last; moment++) {
    terminal_print(history, moment);
    if (stepping && moment < last && !wait_for_reader())
      return;
  }
}

/* Returns NULL, having said why, if snug itself fails. */
static heap_history *make_history(const subjects *all, size_t shares) {
  size_t opening = all->source->peak_op + 1;
  if (all->record && trial_has_fault(all->record))
    opening = MIN(all->record->step_count + 1, all->source->op_count);
  g_autoptr(heap_history) history =
      history_new(all->source, opening_option ? opening_option : opening, shares);
  if (all->record) {
    g_autofree char *name = g_path_get_basename(mm_option);
    capture_trial(history, all->record, name);
  }
  for (unsigned i = 0; i < all->strategies->len; i++)
    if (!capture_strategy(history, g_array_index(all->strategies, strategy_choice, i), all->rules))
      return NULL;
  const history_run *failed = first_failure(history);
  if (failed && !opening_option)
    history->opening = failed->fault_moment;
  return g_steal_pointer(&history);
}

static int show_lines(const subjects *all, size_t shares) {
  g_autoptr(heap_history) history = make_history(all, shares);
  if (!history)
    return STATUS_USAGE;
  print_lines(history);
  return first_failure(history) ? STATUS_FAULT : STATUS_OK;
}

static int write_page(const heap_history *history, const GString *page, output *file) {
  fputs(page->str, file->stream);
  if (!output_commit(file))
    return STATUS_USAGE;
  const history_run *failed = first_failure(history);
  if (failed)
    note("%s fails at operation %zu: %s", failed->name, failed->fault_moment, failed->fault);
  if (file->draft)
    note("wrote %s%s; open it in a browser", output_path,
         history->frame_interval ? ", with parts of this long trace summarized" : "");
  return failed ? STATUS_FAULT : STATUS_OK;
}

/* A trace that compresses badly is captured again, on half the budget. */
static int show_page(const subjects *all, size_t shares, output *file) {
  for (;; shares *= 2) {
    g_autoptr(heap_history) history = make_history(all, shares);
    g_autoptr(GString) page = history ? page_render(history, all->rules) : NULL;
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

static int show(const subjects *all, output *file) {
  size_t count = all->strategies->len + (all->record != NULL);
  if (count > MAX_ALLOCATORS)
    return fail_usage("%zu allocators are too many to draw; the limit is %d", count,
                      MAX_ALLOCATORS);
  return output_path ? show_page(all, count, file) : show_lines(all, count);
}

static int show_with_solution(trace *source, const GArray *choices, output *file) {
  g_autoptr(GError) error = NULL;
  g_autoptr(solution) subject = solution_open(mm_option, &error);
  if (!subject)
    return fail("%s", error->message);
  simplify_trace(source, subject->rules);
  if (!suits_options(source))
    return STATUS_USAGE;
  progress("running %s", subject->path);
  g_autoptr(trial) record = trial_record(subject, source);
  progress_end();
  if (trial_never_ran(record))
    return verdict_report_not_run(record, subject);
  int status = show(&(subjects){source, subject->rules, choices, record}, file);
  if (trial_has_fault(record) && status == STATUS_FAULT)
    note("'snug check' finds the line of %s that is at fault", mm_option);
  return status;
}

static int run(char **operands) {
  if (stepping && (output_path || g_str_equal(operands[0], "-")))
    return fail_usage("--step is for text in a terminal, and for a trace in a file");
  g_autoptr(GArray) choices = solution_options_agree() ? strategies_chosen("snug") : NULL;
  g_autoptr(output) file = choices ? output_open(output_path) : NULL;
  g_autoptr(trace) source = file ? traces_load_one(operands[0]) : NULL;
  if (!source || !suits_options(source))
    return STATUS_USAGE;
  if (mm_option)
    return show_with_solution(
        source, strategies_requested() ? choices : g_array_set_size(choices, 0), file);
  return show(&(subjects){source, traces_rules(&(GPtrArray){(void *[]){source}, 1}), choices, NULL},
              file);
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
