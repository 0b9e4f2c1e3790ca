/* snug inspect: shows the heap of a running process. */
#include "command.h"
#include "options/output.h"
#include "options/sites.h"
#include "options/value.h"

#include "io/message.h"
#include "profile/inspect/report.h"

#include <unistd.h>

#define CLEAR_SCREEN "\033[H\033[2J"

static double interval_option; /* 0 without --interval */
static gboolean watching, prometheus_option;

static gboolean parse_interval(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  char *end;
  interval_option = g_ascii_strtod(value, &end);
  return (!*end && interval_option >= 0.01 && interval_option <= 1e6) ||
         option_refuse(error, option, "seconds, from 0.01 to 1000000", value);
}

static const GOptionEntry inspect_options[] = {
    {"interval", 0, 0, G_OPTION_ARG_CALLBACK, parse_interval,
     "Look again after so long, and show what grew", "SECONDS"},
    {"watch", 0, 0, G_OPTION_ARG_NONE, &watching,
     "Refresh at each interval (default: 1), with the growth since the start", NULL},
    {"prometheus", 0, 0, G_OPTION_ARG_NONE, &prometheus_option,
     "Print metrics in Prometheus's text format", NULL},
    G_OPTION_ENTRY_NULL,
};

static void print(const snapshot *state, const snapshot *earlier) {
  if (prometheus_option) {
    snapshot_print_metrics(stdout, state);
  } else if (json_option) {
    json_print(stdout, JSON_EXACT, snapshot_json(state, earlier));
  } else {
    if (watching)
      fputs(isatty(STDOUT_FILENO) ? CLEAR_SCREEN : earlier ? "\n" : "", stdout);
    snapshot_print(stdout, state, earlier, (unsigned)top_option);
  }
  fflush(stdout);
}

static int follow(const target *process, symbolizer *names) {
  g_autoptr(snapshot) first = snapshot_take(process, names);
  if (first && (watching || interval_option == 0))
    print(first, NULL);
  if (first && !watching && interval_option == 0)
    return STATUS_OK;
  while (first && !ferror(stdout)) {
    g_usleep((gulong)((interval_option > 0 ? interval_option : 1) * G_USEC_PER_SEC));
    g_autoptr(snapshot) now = snapshot_take(process, names);
    if (!now)
      break;
    if (now->profile && first->profile)
      profile_compare(now->profile, first->profile);
    print(now, first);
    if (!watching)
      return STATUS_OK;
  }
  if (!first || !watching)
    return fail("process %d ended while it was being read", process->process);
  note("process %d has ended", process->process);
  return STATUS_OK;
}

static int run(char **operands) {
  guint64 id;
  if (!g_ascii_string_to_unsigned(operands[0], 10, 1, G_MAXINT, &id, NULL))
    return fail_usage("expected a process's id, not '%s'; pgrep finds one by name", operands[0]);
  if (prometheus_option && (json_option || watching || interval_option > 0))
    return fail_usage("--prometheus goes with none of --json, --interval and --watch");
  g_autoptr(target) process = target_open((int)id);
  if (!process)
    return STATUS_USAGE;
  g_autofree char *root = g_strdup_printf("/proc/%d/root", process->process);
  g_autoptr(symbolizer) names = prometheus_option ? NULL : symbolizer_new(root, &wrappers_option);
  return follow(process, names);
}

const command inspect_command = {
    .name = "inspect",
    .operands = "PID",
    .summary = "Say where the memory of a running process is",
    .details =
        "The process must run on snug's malloc. It needs no setting, and is not stopped. If it\n"
        "was started with SNUG_PROFILE=1, the call sites that hold its memory are listed too.\n\n"
        "Examples:\n"
        "  snug inspect $(pgrep -n redis-server)\n"
        "  snug inspect --interval 60 4242\n"
        "  snug inspect --prometheus 4242 > snug.prom\n",
    .options = {inspect_options, json_options, top_options, wrapper_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
