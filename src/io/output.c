#include "output.h"

#include "cleanup.h"
#include "message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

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

static GArray *inputs; /* of struct stat */

void output_protect(const char *input) {
  struct stat status;
  if (!inputs)
    inputs = g_array_new(FALSE, FALSE, sizeof status);
  if ((g_str_equal(input, "-") ? fstat(STDIN_FILENO, &status) : stat(input, &status)) == 0)
    g_array_append_val(inputs, status);
}

static bool is_input(const struct stat *file) {
  for (unsigned i = 0; inputs && i < inputs->len; i++) {
    const struct stat *input = &g_array_index(inputs, struct stat, i);
    if (input->st_dev == file->st_dev && input->st_ino == file->st_ino)
      return true;
  }
  return false;
}

bool output_is_input(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && is_input(&status);
}

static bool may_replace(const output *self) {
  struct stat status;
  if (stat(self->path, &status) != 0 || !S_ISREG(status.st_mode))
    return true;
  if (!(self->flags & OUTPUT_MAY_BE_INPUT) && is_input(&status))
    fail("%s is also an input; name another file with -o", self->name);
  else if (!(self->flags & OUTPUT_FORCE))
    fail("%s exists; --force overwrites it", self->path);
  else
    return true;
  return false;
}

static bool fail_to_write(const char *path) {
  fail("cannot write %s: %s", path, g_strerror(errno));
  return false;
}

static bool open_file(output *self) {
  struct stat status;
  bool is_special = stat(self->name, &status) == 0 && !S_ISREG(status.st_mode);
  int descriptor = is_special ? open(self->name, O_WRONLY | O_CLOEXEC) : open_draft(self);
  self->stream = open_stream(descriptor, self->name);
  return self->stream || fail_to_write(self->name);
}

output *output_open(const char *path, unsigned flags) {
  output *self = g_new(output, 1);
  *self = (output){.name = g_strdup(path), .path = g_strdup(path), .flags = flags};
  if (!path || g_str_equal(path, "-"))
    self->stream = stdout;
  else if (!may_replace(self) || !open_file(self))
    g_clear_pointer(&self, output_free);
  return self;
}

bool output_commit(output *self) {
  if (self->stream == stdout)
    return true; /* the command checks it at exit */
  bool has_failed = ferror(self->stream);
  if (fclose(g_steal_pointer(&self->stream)) != 0 || has_failed)
    return fail_to_write(self->path);
  if (!self->draft)
    return true;
  return may_replace(self) && (rename(self->draft, self->path) == 0 || fail_to_write(self->path));
}

void output_free(output *self) {
  if (self->stream && self->stream != stdout)
    fclose(self->stream);
  if (self->draft)
    cleanup_remove_path(self->draft);
  g_free(self->draft);
  g_free(self->path);
  g_free(self->name);
  g_free(self);
}
