/* snug profile: runs a program on the drop-in, and says which code held its memory. */
#include "command.h"
#include "options/output.h"
#include "options/sites.h"
#include "options/value.h"

#include "io/message.h"
#include "io/temporary.h"
#include "io/text.h"
#include "profile/preload.h"
#include "profile/sites/choice.h"
#include "profile/sites/export.h"
#include "profile/sites/summary.h"
#include "profile/supervise.h"
#include "view/page.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>

typedef enum format { FORMAT_NONE, FORMAT_PAGE, FORMAT_PPROF, FORMAT_FOLDED, FORMAT_JSON } format;

/* Finer than a service's rate: one run has to show smaller sites, and may take a little longer. */
static uint64_t rate_option = 64 << 10;
static measure measure_option = MEASURE_PEAK;
static char *from_option, *keep_option;

static gboolean parse_rate(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  return option_bytes(option, value, &rate_option, error);
}

static gboolean parse_measure(const char *option, const char *value, void *data, GError **error) {
  (void)data;
  for (measure_option = 0; measure_option < MEASURE_GROWTH; measure_option++)
    if (g_str_equal(value, measure_names[measure_option]))
      return TRUE;
  return option_refuse(error, option, "peak, live or allocated", value);
}

static const GOptionEntry profile_options[] = {
    {"rate", 0, 0, G_OPTION_ARG_CALLBACK, parse_rate,
     "The mean bytes between samples (default: 64K)", "SIZE"},
    {"measure", 0, 0, G_OPTION_ARG_CALLBACK, parse_measure,
     "What -o shows first: peak (the default), live or allocated", "NAME"},
    {"keep", 0, 0, G_OPTION_ARG_FILENAME, &keep_option,
     "Keep every process's profile in this new folder", "DIR"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &from_option,
     "Run nothing, and read a profile that was kept, or a folder of them", "PATH"},
    G_OPTION_ENTRY_NULL,
};

static format format_of(const char *path) {
  static const struct {
    const char *pattern;
    format chosen;
  } names[] = {{"*.html", FORMAT_PAGE},
               {"*.pb", FORMAT_PPROF},
               {"*.pprof", FORMAT_PPROF},
               {"*.json", FORMAT_JSON},
               {"*.folded", FORMAT_FOLDED}};
  g_autofree char *name = g_strndup(path, strlen(path) - (g_str_has_suffix(path, ".gz") ? 3 : 0));
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (g_pattern_match_simple(names[i].pattern, name))
      return names[i].chosen;
  return FORMAT_NONE;
}

static bool write_file(const heap_profile *profile, output *file) {
  format chosen = format_of(output_path);
  if (chosen == FORMAT_PAGE) {
    g_autoptr(GString) page = page_render_profile(profile, measure_option);
    if (!page)
      return false;
    fputs(page->str, file->stream);
  } else if (chosen == FORMAT_PPROF) {
    export_pprof(profile, measure_option, file->stream);
  } else if (chosen == FORMAT_FOLDED) {
    export_folded(profile, measure_option, file->stream);
  } else {
    json_print(file->stream, JSON_EXACT, export_json(profile, MEASURE_GROWTH));
  }
  if (!output_commit(file))
    return false;
  note("wrote %s", output_path);
  return true;
}

static bool report(const char *path, output *file) {
  g_autoptr(symbolizer) names = symbolizer_new("", &wrappers_option);
  g_autoptr(heap_profile) profile = profile_load(path, names);
  if (!profile)
    return false;
  g_autofree char *rate = text_size((double)profile->header.rate);
  printf("Process %u, sampled once in %s: %.200s\n", profile->header.process, rate,
         profile->command);
  unsigned top = (unsigned)top_option;
  summary_print_sites(stdout, profile, MEASURE_PEAK, "Held at the peak", top);
  summary_print_sites(stdout, profile, MEASURE_LIVE, "Held at the end", top);
  summary_print_sites(stdout, profile, MEASURE_ALLOCATED, "Allocated in all", top);
  fflush(stdout);
  summary_note_gaps(profile);
  return !file || write_file(profile, file);
}

static int read_kept(output *file) {
  g_autofree char *path = g_file_test(from_option, G_FILE_TEST_IS_DIR)
                              ? choose_profile(from_option, 0)
                              : g_strdup(from_option);
  if (!path)
    return fail("%s holds no profile", from_option);
  output_protect(path);
  return report(path, file) ? STATUS_OK : STATUS_USAGE;
}

/* On failure, prints why and returns NULL. */
static char *make_folder(void) {
  g_autoptr(GError) error = NULL;
  const char *folder = keep_option ? keep_option : temporary_folder(&error);
  if (!folder)
    fail("%s", error->message);
  else if (keep_option && g_mkdir(keep_option, 0777) != 0)
    fail("cannot make the folder %s: %s", keep_option, g_strerror(errno));
  else
    return g_canonicalize_filename(folder, NULL);
  return NULL;
}

static int run_program(char **operands, output *file) {
  g_autofree char *program = preload_find_program(operands[0], "profile");
  g_autofree char *library = program ? preload_find_drop_in(program) : NULL;
  g_auto(GStrv) environment = library ? preload_environment(library) : NULL;
  g_autofree char *folder = environment ? make_folder() : NULL;
  if (!folder)
    return STATUS_USAGE;
  g_autofree char *rate = g_strdup_printf("%" PRIu64, rate_option);
  environment = g_environ_setenv(environment, "SNUG_PROFILE", "1", TRUE);
  environment = g_environ_setenv(environment, "SNUG_PROFILE_DIR", folder, TRUE);
  environment = g_environ_setenv(environment, "SNUG_PROFILE_RATE", rate, TRUE);
  ending ended = supervise(program, operands, environment, NULL, NULL);
  if (!ended.process)
    return STATUS_USAGE;
  g_autofree char *path = choose_profile(folder, ended.process);
  if (!path)
    return fail("%s left no profile: the drop-in did not start in it, or %s is full", operands[0],
                folder);
  return report(path, file) ? ended.status : STATUS_USAGE;
}

static int run(char **operands) {
  if (from_option ? operands[0] || keep_option : !operands[0])
    return fail_usage("expected either -- CMD [ARG]..., or --from PATH");
  if (output_path && format_of(output_path) == FORMAT_NONE)
    return fail_usage("the name after -o must end in .html, .pb.gz, .pprof, .folded or .json");
  g_autoptr(output) file = output_path ? output_open(output_path, output_flags()) : NULL;
  if (output_path && !file)
    return STATUS_USAGE;
  return from_option ? read_kept(file) : run_program(operands, file);
}

const command profile_command = {
    .name = "profile",
    .operands = "-- CMD [ARG]...",
    .summary = "Run a program, and say which code held its memory",
    .details =
        "The program must be dynamically linked, and runs on snug's malloc. The answer comes\n"
        "however it ends, and the exit status is the program's. The extension after -o\n"
        "chooses a page (.html), pprof (.pb.gz), folded stacks (.folded) or JSON (.json).\n\n"
        "Examples:\n"
        "  snug profile -- ./server --port 8080\n"
        "  PYTHONMALLOC=malloc snug profile -o heap.html -- python3 app.py\n"
        "  snug profile --from /var/tmp/profiles/4242.0.snugprof -o heap.pb.gz\n",
    .options = {output_options, profile_options, top_options, wrapper_options},
    .takes_program = true,
    .run = run,
};
