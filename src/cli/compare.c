/* snug compare: races a program under glibc's malloc, snug's and every other that is installed. */
#include "command.h"
#include "compare/comparison.h"
#include "json_output.h"
#include "message.h"
#include "output.h"
#include "preload.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  /* Without --runs, a race goes on for this long: more tells smaller differences from noise. */
  DEFAULT_SECONDS = 5,
  DEFAULT_MIN_RUNS = 5,
  DEFAULT_MAX_RUNS = 100,
  MIN_RUNS = 2, /* for a spread, and to see whether the output is steady */
  MAX_RUNS = 1000,
  RUNS_UNSET = G_MININT,
  /* A first run this long draws a note: less would draw it for more commands that do end. */
  LONG_RUN_SECONDS = 10,
};

static int runs = RUNS_UNSET, warmups = 1;
static char **extra_libraries, *only_names;
static gboolean as_markdown;

static const GOptionEntry options[] = {
    {"with", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &extra_libraries,
     "Race this allocator too; may be repeated", "LIB.so"},
    {"only", 0, 0, G_OPTION_ARG_STRING, &only_names,
     "Of snug, mimalloc, jemalloc and tcmalloc, race only these", "NAME,..."},
    {"runs", 0, 0, G_OPTION_ARG_INT, &runs,
     "Timed runs per allocator (default: 5, or more if they are quick)", "N"},
    {"warmup", 0, 0, G_OPTION_ARG_INT, &warmups, "Untimed runs before those (default: 1)", "N"},
    {"markdown", 0, 0, G_OPTION_ARG_NONE, &as_markdown, "Print a Markdown table", NULL},
    G_OPTION_ENTRY_NULL,
};

typedef struct race {
  char **arguments;
  int64_t input_offset;
  GPtrArray *candidates;
  measurement first; /* under glibc; every other run should end as it did */
  bool has_begun;
} race;

/* Only a file can be read again by each run. */
static int64_t find_input(void) {
  struct stat status = {0};
  fstat(STDIN_FILENO, &status);
  if (S_ISFIFO(status.st_mode))
    note("the command gets no input, since a pipe cannot be replayed; redirect a file with <");
  return S_ISREG(status.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
}

static void on_long_wait(int number) {
  (void)number;
  static const char line[] = "snug compare: still on the first run. The command must end by "
                             "itself; for a server, see 'snug compare --help'\n";
  (void)!write(STDERR_FILENO, line, sizeof line - 1);
}

/* The first run shows the user what would spoil all the others. */
static bool run_first(measurement_setup setup, measurement *result) {
  setup.shows_errors = true;
  signal(SIGALRM, on_long_wait);
  alarm(LONG_RUN_SECONDS);
  bool has_run = measurement_take(setup, result);
  alarm(0);
  if (has_run && result->left_processes)
    note("the command did not wait for all that it started; such processes are killed, and their "
         "time and memory are not counted");
  return has_run;
}

static bool run_once(race *self, candidate *subject, bool is_timed) {
  measurement_setup setup = {self->arguments, subject->environment,
                             .input_offset = self->input_offset};
  measurement result;
  if (!(self->has_begun ? measurement_take(setup, &result) : run_first(setup, &result)))
    return false;
  if (!self->has_begun)
    self->first = result;
  self->has_begun = true;

  if (!subject->status_differs)
    subject->wait_status = result.wait_status;
  subject->status_differs |= result.wait_status != self->first.wait_status;
  subject->output_differs |= result.output_crc != self->first.output_crc;
  for (metric each = 0; is_timed && each < METRIC_COUNT; each++)
    g_array_append_val(subject->samples[each], result.figures[each]);
  return true;
}

static void show_progress(const race *self, const candidate *subject, int number, bool is_timed) {
  const char *ending = self->has_begun ? "" : "\n"; /* the first run's errors follow */
  if (is_timed && runs == RUNS_UNSET)
    progress("run %d of %d or more: %s%s", number, MAX(number, DEFAULT_MIN_RUNS), subject->name,
             ending);
  else
    progress("%s %d of %d: %s%s", is_timed ? "run" : "warm-up", number, is_timed ? runs : warmups,
             subject->name, ending);
}

/* Runs each candidate once, in a new order, so that none always follows the same other one or
 * meets the same drift of the machine. The race's first run is glibc's. */
static bool run_round(race *self, int number, bool is_timed) {
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  g_ptr_array_extend(waiting, self->candidates, NULL, NULL);
  while (waiting->len) {
    int pick = self->has_begun ? g_random_int_range(0, (int)waiting->len) : 0;
    candidate *subject = g_ptr_array_remove_index_fast(waiting, (unsigned)pick);
    show_progress(self, subject, number, is_timed);
    if (!run_once(self, subject, is_timed))
      return false;
  }
  return true;
}

static bool wants_round(int number, gint64 deadline) {
  if (runs != RUNS_UNSET)
    return number <= runs;
  return number <= (g_get_monotonic_time() < deadline ? DEFAULT_MAX_RUNS : DEFAULT_MIN_RUNS);
}

static bool run_race(GPtrArray *candidates, char **arguments) {
  race self = {.arguments = arguments, .input_offset = find_input(), .candidates = candidates};
  bool is_well = true;
  for (int number = 1; is_well && number <= warmups; number++)
    is_well = run_round(&self, number, false);
  gint64 deadline = g_get_monotonic_time() + DEFAULT_SECONDS * G_TIME_SPAN_SECOND;
  for (int number = 1; is_well && wants_round(number, deadline); number++)
    is_well = run_round(&self, number, true);
  progress_end();
  return is_well;
}

static void write_comparison(FILE *stream, const GPtrArray *candidates, char **arguments) {
  if (json_option)
    comparison_json(stream, candidates, arguments);
  else if (as_markdown)
    comparison_markdown(stream, candidates);
  else
    comparison_table(stream, candidates);
  if (stream != stdout)
    comparison_table(stdout, candidates);
}

static int run(char **operands) {
  if (runs != RUNS_UNSET && (runs < MIN_RUNS || runs > MAX_RUNS))
    return fail_usage("--runs takes %d to %d", MIN_RUNS, MAX_RUNS);
  if (warmups < 0 || warmups > MAX_RUNS)
    return fail_usage("--warmup takes 0 to %d", MAX_RUNS);
  if (json_option && as_markdown)
    return fail_usage("choose one of --json and --markdown");

  g_auto(GStrv) only = only_names ? g_strsplit(only_names, ",", -1) : NULL;
  g_autofree char *program = preload_find_program(operands[0], "compare allocators under");
  g_autoptr(output) file = program ? output_open(output_path) : NULL;
  g_autoptr(GPtrArray) candidates = file ? candidates_find(program, only, extra_libraries) : NULL;
  if (!candidates || !run_race(candidates, operands))
    return STATUS_USAGE;
  write_comparison(file->stream, candidates, operands);
  if (!output_commit(file))
    return STATUS_USAGE;
  return comparison_notes(candidates) ? STATUS_FAULT : STATUS_OK;
}

const command compare_command = {
    .name = "compare",
    .operands = "-- CMD [ARG]...",
    .summary = "Race a program under glibc's malloc, snug's and every other installed",
    .details = "The command runs many times, so it must be safe to repeat. Its output is compared\n"
               "and not shown; its first run's errors are shown. If standard input is a file,\n"
               "every run reads it. The exit status is 1 if an allocator changes the command's\n"
               "output or status.\n\n"
               "To race a server, give a script that starts it, puts a load on it, stops it and\n"
               "waits for it.\n\n"
               "Examples:\n"
               "  snug compare -- jq length big.json\n"
               "  snug compare --runs 20 -- sqlite3 :memory: < queries.sql\n"
               "  snug compare --with ./libmine.so --markdown -o race.md -- perl report.pl\n"
               "  PYTHONMALLOC=malloc snug compare -- python3 app.py\n"
               "  snug compare -- sh -c './server & ./load; kill $!; wait'\n",
    .options = {options, json_options, output_options},
    .min_operands = 1,
    .takes_program = true,
    .run = run,
};
