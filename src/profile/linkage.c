#include "linkage.h"

#include <glib.h>
#include <gnu/lib-names.h>
#include <stdlib.h>

/* Only the last binding in the loader's report, the program's own, is sure to name the real malloc:
 * its libraries are bound to its stub if it takes the address and is not position-independent. */
static char *last_binding(const char *report) {
  g_autoptr(GRegex) binding =
      g_regex_new("\\[0\\] to (.*) \\[0\\]: normal symbol `malloc'", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  char *target = NULL;
  for (g_regex_match(binding, report, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_free(target);
    target = g_match_info_fetch(match, 1);
  }
  return target;
}

/* As under `ldd -r`, the loader links the program, reports each binding and exits. */
static char *ask_glibc(const executable *program, char **environment) {
  g_auto(GStrv) tracing = g_environ_unsetenv(g_strdupv(environment), "LD_DEBUG_OUTPUT");
  tracing = g_environ_setenv(tracing, "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
  tracing = g_environ_setenv(tracing, "LD_WARN", "1", TRUE);
  tracing = g_environ_setenv(tracing, "LD_BIND_NOW", "1", TRUE);
  tracing = g_environ_setenv(tracing, "LD_DEBUG", "bindings", TRUE);
  g_autofree char *report = NULL;
  if (!g_spawn_sync(NULL, (char *[]){(char *)program->path, NULL}, tracing,
                    G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &report, NULL, NULL))
    return NULL;
  return last_binding(report);
}

/* musl's loader reports no bindings. With --list it links the program, fails if a symbol is
 * missing, and prints the libraries in the order in which it searches them. */
static char *ask_musl(const executable *program, char **environment) {
  /* Links are resolved as the kernel would, for the sake of $ORIGIN. */
  g_autofree char *path = realpath(program->path, NULL), *listing = NULL;
  char *arguments[] = {(char *)program->loader, "--list", path, NULL};
  int status;
  if (!path ||
      !g_spawn_sync(NULL, arguments, environment, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &listing,
                    NULL, &status, NULL) ||
      status != 0)
    return NULL;
  if (executable_exports(path, "malloc"))
    return g_strdup(program->path);
  g_autoptr(GRegex) line = g_regex_new(" => (.*) \\(0x", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(line, listing, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *library = g_match_info_fetch(match, 1);
    if (executable_exports(library, "malloc"))
      return g_steal_pointer(&library);
  }
  return NULL;
}

bool linkage_read(linkage *self, const char *program) {
  self->file = executable_resolve(program);
  /* A text without a #! line is given to the shell. */
  if (self->file.is_readable && !self->file.is_elf)
    self->file = executable_resolve("/bin/sh");
  /* A loader is known by a symbol of its own. Its file's name proves nothing: some systems make
   * glibc's a link to musl's, which ignores the variables that stop the program from running. */
  if (executable_exports(self->file.loader, "_rtld_global"))
    self->libc = LIBC_GLIBC;
  else if (executable_exports(self->file.loader, "__dls3"))
    self->libc = LIBC_MUSL;
  else
    return false;
  return true;
}

const char *linkage_libc_name(const linkage *self) {
  return self->libc == LIBC_MUSL ? "musl" : "glibc";
}

const char *linkage_libc_soname(const linkage *self) {
  return self->libc == LIBC_MUSL ? "libc.so" : LIBC_SO;
}

const char *linkage_libc_file(const linkage *self) {
  return self->libc == LIBC_MUSL ? self->file.loader : LIBC_SO;
}

char *linkage_find_malloc(const linkage *self, char **environment) {
  return (self->libc == LIBC_MUSL ? ask_musl : ask_glibc)(&self->file, environment);
}
