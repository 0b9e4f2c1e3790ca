#include "toolchain.h"

#include "child.h"
#include "io/paths.h"
#include "io/temporary.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

/* An honest solution compiles in a second; this ends one that includes a device or a pipe. */
enum { COMPILE_SECONDS = 30 };

static bool is_installed(const char *program) {
  g_autofree char *path = g_find_program_in_path(program);
  return path != NULL;
}

const char *toolchain_compiler(bool prefers_clang) {
  return (prefers_clang || !is_installed("gcc")) && is_installed("clang") ? "clang" : "gcc";
}

char *toolchain_new_folder(char **messages) {
  g_autoptr(GError) error = NULL;
  const char *parent = temporary_folder(&error);
  g_autofree char *folder = parent ? g_build_filename(parent, "XXXXXX", NULL) : NULL;
  if (folder && g_mkdtemp(folder))
    return g_steal_pointer(&folder);
  *messages = g_strdup(error ? error->message : g_strerror(errno));
  return NULL;
}

char *toolchain_source(const char *name, char **messages) {
  g_autofree char *relative = g_build_filename("src", name, NULL);
  char *path = paths_data(relative);
  if (!path)
    *messages = g_strdup("snug cannot run a solution without those files");
  return path;
}

int toolchain_run(const char *const *arguments, const char *folder, const sandbox *box,
                  char **messages) {
  g_autofree char *output = NULL;
  int status = child_run((child_request){.arguments = arguments,
                                         .folder = folder,
                                         .box = box,
                                         .seconds = COMPILE_SECONDS,
                                         .keeps_start = TRUE},
                         &output);
  bool is_late = status > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
  g_free(*messages);
  *messages = g_strdup(is_late ? "the compiler did not finish" : output);
  return status;
}
