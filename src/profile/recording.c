#include "recording.h"

#include "transcribe.h"

#include "io/folder.h"
#include "io/message.h"
#include "io/output.h"
#include "io/shell_word.h"
#include "io/temporary.h"

/* The file that -o names is for the last program that the command's process runs, so that a
 * wrapper which ends in an exec leaves it to the real one. */
struct recording {
  const char *path; /* of -o */
  unsigned flags;   /* for output_open */
  const wrapper_rules *wrappers;
  const char *folder;
  output *file;
  transcriber *transcriber; /* of that program, as far as is known yet */
  unsigned execs;           /* that came before it */
  transcript own;
  size_t others; /* traces written for other programs and processes */
  char *longest; /* the path of the trace with the most calls */
  size_t longest_calls;
};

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

static void report(const recording *self, const char *program) {
  if (requests_of(&self->own)) {
    note("wrote %s", self->path);
    print_summary(&self->own);
  } else {
    note("%s is empty: %s made no request, or has a malloc of its own built in", self->path,
         program);
  }
  if (self->others)
    note("wrote %zu more trace%s beside it, of other programs and processes", self->others,
         self->others == 1 ? "" : "s");
  if (!self->longest)
    return;
  g_autofree char *quoted = shell_word(self->longest);
  fprintf(stderr, "Next:\n  snug view -o heap.html %s\n  snug score --strategy all %s\n", quoted,
          quoted);
}

/* Turns app.rep.gz into app.PROGRAM.PID.rep.gz, and counts up from there if that exists. */
static char *name_other_trace(const char *own, const spool_header *header) {
  g_autofree char *first_word = g_strndup(header->command, SPOOL_COMMAND);
  g_autofree char *program = g_path_get_basename(first_word);
  g_strcanon(program, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+-", '_');
  int stem = (int)strlen(own);
  stem -= g_str_has_suffix(own, ".gz") ? (int)strlen(".gz") : 0;
  stem -= stem >= 4 && g_str_has_prefix(own + stem - 4, ".rep") ? 4 : 0;
  for (int copy = 0;; copy++) {
    /* A precision of 0 prints nothing for the number 0. */
    g_autofree char *path = g_strdup_printf("%.*s.%.32s.%d%s%.0d%s", stem, own, program,
                                            header->pid, copy ? "-" : "", copy, own + stem);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
}

static bool write_trace(recording *self, transcriber *writer, output *file, const char *path) {
  progress("writing %s", path);
  transcript made = transcriber_finish(writer, file->stream);
  progress_end();
  if (file == self->file)
    self->own = made;
  else if (requests_of(&made) == 0)
    return true;
  if (!output_commit(file))
    return false;
  note_gaps(path, transcriber_header(writer), &made);
  self->others += file != self->file;
  if (requests_of(&made) && made.total > self->longest_calls) {
    g_free(self->longest);
    self->longest = g_strdup(path);
    self->longest_calls = made.total;
  }
  return true;
}

static bool write_other_trace(recording *self, const char *spool) {
  g_autoptr(transcriber) writer = transcriber_open(spool, self->wrappers);
  remove(spool); /* at once, since the traces may need its space */
  if (!writer)
    note("a process left no spool that can be read; is %s full?", g_get_tmp_dir());
  if (!writer || transcriber_header(writer)->events == 0)
    return true;
  g_autofree char *path = name_other_trace(self->path, transcriber_header(writer));
  g_autoptr(output) file = output_open(path, self->flags);
  return file && write_trace(self, writer, file, path);
}

static char *spool_path(const recording *self, pid_t program, unsigned execs) {
  return g_strdup_printf(SPOOL_PATH_FORMAT, self->folder, program, execs);
}

/* Starts the file afresh if the process has gone on to another program. Returns whether there is
 * a spool to read and a file to write. */
static bool follow_execs(recording *self, pid_t program) {
  for (;; self->execs++) {
    g_autofree char *next = spool_path(self, program, self->execs + 1);
    if (!g_file_test(next, G_FILE_TEST_EXISTS))
      break;
    if (self->transcriber && self->file) {
      g_clear_pointer(&self->transcriber, transcriber_free);
      output_free(self->file);
      self->file = output_open(self->path, self->flags);
    }
  }
  g_autofree char *path = spool_path(self, program, self->execs);
  if (!self->transcriber)
    self->transcriber = transcriber_open(path, self->wrappers);
  return self->transcriber && self->file;
}

/* What goes to a device or a pipe cannot be taken back, and has no folder for other traces. */
static bool writes_to_file(const recording *self) {
  return self->file && self->file->draft;
}

bool recording_advance(recording *self, pid_t program) {
  return writes_to_file(self) && follow_execs(self, program) &&
         transcriber_advance(self->transcriber, self->file->stream);
}

bool recording_finish(recording *self, pid_t program, const char *name) {
  bool is_written =
      follow_execs(self, program) && write_trace(self, self->transcriber, self->file, self->path);
  if (!self->transcriber)
    fail("nothing was recorded of %s: the recorder did not start in it, or %s is full", name,
         g_get_tmp_dir());
  g_autofree char *own = spool_path(self, program, self->execs);
  remove(own);
  g_autoptr(GPtrArray) spools = writes_to_file(self) ? folder_list(self->folder, NULL) : NULL;
  for (unsigned i = 0; spools && i < spools->len; i++)
    is_written &= write_other_trace(self, spools->pdata[i]);
  if (is_written)
    report(self, name);
  return is_written;
}

recording *recording_new(const char *path, unsigned flags, const wrapper_rules *wrappers) {
  g_autoptr(output) file = output_open(path, flags);
  if (!file)
    return NULL;
  g_autoptr(GError) error = NULL;
  const char *folder = temporary_folder(&error);
  if (!folder) {
    fail("%s", error->message);
    return NULL;
  }
  recording *self = g_new0(recording, 1);
  self->file = g_steal_pointer(&file);
  self->path = path;
  self->flags = flags;
  self->wrappers = wrappers;
  self->folder = folder;
  return self;
}

void recording_free(recording *self) {
  g_clear_pointer(&self->transcriber, transcriber_free);
  g_clear_pointer(&self->file, output_free);
  g_free(self->longest);
  g_free(self);
}

const char *recording_folder(const recording *self) {
  return self->folder;
}
