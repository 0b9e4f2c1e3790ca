#include "output.h"

#include "cleanup.h"
#include "message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

char *output_path;
gboolean output_force;

const GOptionEntry output_options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "Write to this file", "FILE"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &output_force, "Overwrite the file if it exists", NULL},
    G_OPTION_ENTRY_NULL,
};

static ssize_t write_gzip(void *file, const char *bytes, size_t count) {
  return (ssize_t)gzfwrite(bytes, 1, count, file);
}

static int close_gzip(void *file) {
  return gzclose(file) == Z_OK ? 0 : EOF;
}

static FILE *open_stream(int descriptor, const char *path) {
  if (descriptor < 0)
    return NULL;
  if (!g_str_has_suffix(path, ".gz"))
    return fdopen(descriptor, "w");
  /* Level 1: the default makes a trace up to a third smaller, and recording far slower. */
  return fopencookie(gzdopen(descriptor, "w1"), "w",
                     (cookie_io_functions_t){.write = write_gzip, .close = close_gzip});
}

static int open_draft(output *self) {
  /* The file that a link points to is replaced, not the link. */
  char *target = realpath(self->path, NULL);
  if (target) {
    g_free(self->path);
    self->path = target;
  }
  g_autofree char *folder = g_path_get_dirname(self->path);
  self->draft = g_build_filename(folder, ".snug-XXXXXX", NULL);
  cleanup_add_path(self->draft);
  return g_mkstemp_full(self->draft, O_WRONLY | O_CLOEXEC, 0666);
}

static bool is_input;

void output_protect(const char *input) {
  struct stat target, source;
  if (!input)
    is_input = false;
  else if (output_path && stat(output_path, &target) == 0 && S_ISREG(target.st_mode) &&
           (g_str_equal(input, "-") ? fstat(STDIN_FILENO, &source) : stat(input, &source)) == 0)
    is_input |= source.st_dev == target.st_dev && source.st_ino == target.st_ino;
}

static bool may_replace(const char *path) {
  if (is_input) {
    fail("%s is also an input; name another file with -o", output_path);
    return false;
  }
  if (output_force || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return true;
  fail("%s exists; --force overwrites it", path);
  return false;
}

static bool fail_to_write(const char *path) {
  fail("cannot write %s: %s", path, g_strerror(errno));
  return false;
}

output *output_open(const char *path) {
  if (!path || g_str_equal(path, "-"))
    return g_memdup2(&(output){.stream = stdout}, sizeof(output));
  if (!may_replace(path))
    return NULL;
  output *self = g_new0(output, 1);
  self->path = g_strdup(path);
  struct stat status;
  bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
  self->stream =
      open_stream(is_special ? open(path, O_WRONLY | O_CLOEXEC) : open_draft(self), path);
  if (self->stream)
    return self;
  fail_to_write(path);
  output_free(self);
  return NULL;
}

bool output_commit(output *self) {
  if (self->stream == stdout)
    return true; /* main.c checks it at exit */
  bool has_failed = ferror(self->stream);
  if (fclose(g_steal_pointer(&self->stream)) != 0 || has_failed)
    return fail_to_write(self->path);
  if (!self->draft)
    return true;
  return may_replace(self->path) &&
         (rename(self->draft, self->path) == 0 || fail_to_write(self->path));
}

void output_free(output *self) {
  if (self->stream && self->stream != stdout)
    fclose(self->stream);
  if (self->draft)
    cleanup_remove_path(self->draft);
  g_free(self->draft);
  g_free(self->path);
  g_free(self);
}
