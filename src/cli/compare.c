/* snug compare: races a program under glibc's malloc, snug's and every other that is installed. */
#include "command.h"
#include "options/output.h"

#include "io/message.h"
#include "profile/compare/race.h"
#include "profile/compare/report.h"
#include "profile/preload.h"

enum {
  MIN_RUNS = 2, /* for a spread, and to see whether the output is steady */
  MAX_RUNS = 1000,
  RUNS_UNSET = G_MININT,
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

static void write_report(FILE *stream, const GPtrArray *candidates, char **arguments) {
  if (json_option)
    race_report_json(stream, candidates, arguments);
  else if (as_markdown)
    race_report_markdown(stream, candidates);
  else
    race_report_table(stream, candidates);
  if (stream != stdout)
    race_report_table(stdout, candidates);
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
  g_autoptr(output) file = program ? output_open(output_path, output_flags()) : NULL;
  g_autoptr(GPtrArray) candidates = file ? candidates_find(program, only, extra_libraries) : NULL;
  race_plan plan = {operands, warmups, runs == RUNS_UNSET ? 0 : runs};
  if (!candidates || !race_run(candidates, plan))
    return STATUS_USAGE;
  write_report(file->stream, candidates, operands);
  if (!output_commit(file))
    return STATUS_USAGE;
  return race_report_notes(candidates) ? STATUS_FAULT : STATUS_OK;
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
