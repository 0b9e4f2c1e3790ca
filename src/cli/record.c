/* snug record: runs a program under the recorder, and turns its spools into traces. */
#include "cleanup.h"
#include "command.h"
#include "message.h"
#include "output.h"
#include "paths.h"
#include "preload.h"

#include "trace/transcribe.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Running the program */

static void restore_signals(void *mask) {
  sigprocmask(SIG_SETMASK, mask, NULL);
}

/* A signal that would end snug is for the program, whose trace is still to be written. The
 * terminal sends its own to both; any other is passed on. */
static int wait_for(pid_t child, const sigset_t *signals) {
  int status = 0;
  siginfo_t info;
  while (waitpid(child, &status, WNOHANG) == 0)
    if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && info.si_code != SI_KERNEL)
      kill(child, info.si_signo);
  while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
    continue;
  return status;
}

/* Returns the program's process id and its status from waitpid; or prints why not, and returns 0.
 */
static pid_t run_program(const char *program, char **arguments, char **environment, int *status) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, program);
  g_strv_builder_addv(builder, (const char **)arguments);
  g_auto(GStrv) argv = g_strv_builder_end(builder);

  static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
  sigset_t signals, old_mask;
  sigemptyset(&signals);
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
    sigaddset(&signals, numbers[i]);
  signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
  sigprocmask(SIG_BLOCK, &signals, &old_mask);

  g_autoptr(GError) error = NULL;
  GPid child = 0;
  if (g_spawn_async(NULL, argv, environment,
                    G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD |
                        G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                    restore_signals, &old_mask, &child, &error))
    *status = wait_for(child, &signals);
  else
    fail("%s", error->message);
  restore_signals(&old_mask);
  return child;
}

/* Summaries */

static size_t requests_of(const transcript *made) {
  return made->total - made->calls[TRACE_FREE];
}

static void note_gaps(const char *path, const spool_header *header, const transcript *made) {
  if (made->is_full)
    note("%s stops early, at a trace's limit of %u calls or %u live blocks", path, TRACE_MAX_OPS,
         TRACE_MAX_SLOTS - 1);
  else if (header->error)
    note("%s stops early: the program could not extend its spool in %s: %s", path, g_get_tmp_dir(),
         g_strerror(header->error));
  if (made->oversized)
    note("%s leaves out %zu requests for more than %u bytes or an alignment over %u", path,
         made->oversized, TRACE_MAX_SIZE, TRACE_MAX_ALIGNMENT);
}

static void print_summary(const transcript *made) {
  const size_t *calls = made->calls;
  g_autofree char *peak = g_format_size_full(made->peak_bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *live = g_format_size_full(made->live_bytes, G_FORMAT_SIZE_IEC_UNITS);
  fprintf(stderr,
          "  calls        %zu: %zu malloc, %zu calloc, %zu realloc, %zu aligned, %zu free\n",
          made->total, calls[TRACE_MALLOC], calls[TRACE_CALLOC], calls[TRACE_REALLOC],
          calls[TRACE_ALIGNED], calls[TRACE_FREE]);
  if (made->failed || made->foreign)
    fprintf(stderr, "  left out     %zu calls that failed, %zu frees of unknown blocks\n",
            made->failed, made->foreign);
  fprintf(stderr, "  peak         %s\n  commonest   ", peak);
  for (size_t i = 0; i < COMMON_SIZES && made->common[i].requests; i++)
    fprintf(stderr, "%s %u B (%.0f%%)", i ? "," : "", made->common[i].size,
            100.0 * (double)made->common[i].requests / (double)requests_of(made));
  fprintf(stderr, "\n  never freed  %s in %zu block%s\n", live, made->live_blocks,
          made->live_blocks == 1 ? "" : "s");
}

/* Writing the traces */

typedef struct recording {
  output *file;    /* for the program itself */
  bool has_failed; /* to write a trace */
  transcript own;
  size_t others; /* traces written for other processes */
  char *longest; /* the path of the trace with the most calls */
  size_t longest_calls;
} recording;

/* Turns app.rep.gz into app.PROGRAM.PID.rep.gz, and counts up from there if that exists. */
static char *name_other_trace(const spool_header *header) {
  g_autofree char *first_word = g_strndup(header->command, SPOOL_COMMAND);
  g_autofree char *program = g_path_get_basename(first_word);
  g_strcanon(program, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+-", '_');
  int stem = (int)strlen(output_path);
  stem -= g_str_has_suffix(output_path, ".gz") ? (int)strlen(".gz") : 0;
  stem -= stem >= 4 && g_str_has_prefix(output_path + stem - 4, ".rep") ? 4 : 0;
  for (int copy = 0;; copy++) {
    /* A precision of 0 prints nothing for the number 0. */
    g_autofree char *path = g_strdup_printf("%.*s.%.32s.%d%s%.0d%s", stem, output_path, program,
                                            header->pid, copy ? "-" : "", copy, output_path + stem);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
}

static void write_trace(recording *self, FILE *spool, const spool_header *header, bool is_own) {
  g_autofree char *path = is_own ? g_strdup(output_path) : name_other_trace(header);
  g_autoptr(output) other = is_own ? NULL : output_open(path);
  output *file = is_own ? self->file : other;
  progress("writing %s", path);
  transcript made = file ? transcribe(spool, header, file->stream) : (transcript){0};
  progress_end();
  if (file && !is_own && requests_of(&made) == 0)
    return;
  if (!file || !output_commit(file)) {
    self->has_failed = true;
    return;
  }
  note_gaps(path, header, &made);
  if (is_own)
    self->own = made;
  self->others += !is_own;
  if (requests_of(&made) && made.total > self->longest_calls) {
    g_free(self->longest);
    self->longest = g_steal_pointer(&path);
    self->longest_calls = made.total;
  }
}

static int latest_first(const void *a, const void *b) {
  return g_strcmp0(*(char *const *)b, *(char *const *)a);
}

/* The program's own trace is that of the last thing that its process ran, so that a wrapper which
 * ends in an exec leaves the file to the real program. Returns whether there was one. */
static bool write_traces(recording *self, const char *folder, pid_t program) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; listing && (name = g_dir_read_name(listing));)
    g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  g_ptr_array_sort(paths, latest_first);
  bool found = false, takes_others = self->file->draft != NULL;
  for (unsigned i = 0; i < paths->len; i++) {
    g_autoptr(FILE) spool = fopen(paths->pdata[i], "rbe");
    spool_header header;
    if (!spool || !spool_read_header(spool, &header)) {
      note("a process could not start its spool; is %s full?", g_get_tmp_dir());
      continue;
    }
    bool is_own = !found && header.pid == program;
    found |= is_own;
    if (is_own || (takes_others && header.events))
      write_trace(self, spool, &header, is_own);
    remove(paths->pdata[i]); /* at once, since the traces may need its space */
  }
  return found;
}

static void report(const recording *self, const char *program) {
  if (requests_of(&self->own)) {
    note("wrote %s", output_path);
    print_summary(&self->own);
  } else {
    note("%s is empty: %s made no request, or has a malloc of its own built in", output_path,
         program);
  }
  if (self->others)
    note("wrote %zu more trace%s beside it, of other programs and processes", self->others,
         self->others == 1 ? "" : "s");
  if (!self->longest)
    return;
  g_autofree char *quoted = g_shell_quote(self->longest);
  fprintf(stderr, "Next:\n  snug view -o heap.html %s\n  snug score --strategy all %s\n", quoted,
          quoted);
}

static int record(output *file, const char *program, char **arguments, char **environment) {
  int status = 0;
  pid_t child = run_program(program, arguments, environment, &status);
  if (!child)
    return STATUS_USAGE;
  if (WIFSIGNALED(status))
    note("%s ended by signal %d (%s)", arguments[0], WTERMSIG(status), strsignal(WTERMSIG(status)));
  recording self = {.file = file};
  bool found = write_traces(&self, g_environ_getenv(environment, SPOOL_VARIABLE), child);
  if (!found)
    fail("nothing was recorded of %s: the recorder did not start in it", arguments[0]);
  else if (!self.has_failed)
    report(&self, arguments[0]);
  g_free(self.longest);
  if (!found || self.has_failed)
    return STATUS_USAGE;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

static int run(char **operands) {
  if (!output_path || g_str_equal(output_path, "-"))
    return fail_usage("name the trace's file with -o; standard output is the program's");
  g_autofree char *program = preload_find_program(operands[0], "record");
  g_autofree char *library = program ? paths_library("libsnugrecord.so") : NULL;
  g_auto(GStrv) environment = library ? preload_environment(library) : NULL;
  g_autoptr(output) file = environment ? output_open(output_path) : NULL;
  if (!file)
    return STATUS_USAGE;
  /* An absolute path, since the program may change its folder. */
  g_autofree char *temporary = g_canonicalize_filename(g_get_tmp_dir(), NULL);
  g_autofree char *folder = g_build_filename(temporary, "snug-record-XXXXXX", NULL);
  if (!g_mkdtemp(folder))
    return fail("cannot make a folder in %s: %s", temporary, g_strerror(errno));
  cleanup_add_path(folder);
  environment = g_environ_setenv(environment, SPOOL_VARIABLE, folder, TRUE);
  int status = record(file, program, operands, environment);
  cleanup_remove_path(folder);
  return status;
}

const command record_command = {
    .name = "record",
    .operands = "-o FILE -- CMD [ARG]...",
    .summary = "Record a program's allocation calls as a trace",
    .details =
        "The program must be dynamically linked. Each process that it starts gets a trace of\n"
        "its own beside FILE. A FILE that ends in .gz is compressed. While the program runs,\n"
        "each call takes 16 bytes in $TMPDIR. The exit status is the program's.\n\n"
        "Examples:\n"
        "  snug record -o sort.rep.gz -- sort big.txt\n"
        "  PYTHONMALLOC=malloc snug record -o app.rep.gz -- python3 app.py\n",
    .options = {output_options},
    .min_operands = 1,
    .takes_program = true,
    .run = run,
};
