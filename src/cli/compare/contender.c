#include "contender.h"

#include "cli/message.h"
#include "cli/paths.h"
#include "cli/preload.h"

#include <gnu/lib-names.h>
#include <stdlib.h>
#include <string.h>

/* The dynamic loader looks for these, so they are found wherever the system keeps libraries. */
static const struct peer {
  const char *name, *sonames[3];
} peers[] = {
    {"mimalloc", {"libmimalloc.so.3", "libmimalloc.so.2"}},
    {"jemalloc", {"libjemalloc.so.2"}},
    {"tcmalloc", {"libtcmalloc_minimal.so.4", "libtcmalloc.so.4"}},
};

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

/* The file whose malloc the program gets in this environment, or NULL if the loader does not say.
 * As under `ldd -r`, the loader links the program and exits without running it. */
static char *find_server(const char *program, char **environment) {
  g_auto(GStrv) tracing = g_environ_unsetenv(g_strdupv(environment), "LD_DEBUG_OUTPUT");
  tracing = g_environ_setenv(tracing, "LD_TRACE_LOADED_OBJECTS", "1", TRUE);
  tracing = g_environ_setenv(tracing, "LD_WARN", "1", TRUE);
  tracing = g_environ_setenv(tracing, "LD_BIND_NOW", "1", TRUE);
  tracing = g_environ_setenv(tracing, "LD_DEBUG", "bindings", TRUE);
  g_autofree char *report = NULL;
  if (!g_spawn_sync(NULL, (char *[]){(char *)program, NULL}, tracing, G_SPAWN_STDOUT_TO_DEV_NULL,
                    NULL, NULL, NULL, &report, NULL, NULL))
    return NULL;
  return last_binding(report);
}

static void contender_free(void *pointer) {
  contender *self = pointer;
  g_free(self->name);
  g_free(self->library);
  g_strfreev(self->environment);
  for (measure each = 0; each < MEASURE_COUNT; each++)
    g_array_unref(self->samples[each]);
  g_free(self);
}

static bool same_file_name(const char *a, const char *b) {
  g_autofree char *left = g_path_get_basename(a), *right = g_path_get_basename(b);
  return g_str_equal(left, right);
}

/* Adds a contender if `library` serves the program's malloc in `environment`, which it takes. */
static bool enter(GPtrArray *field, const char *program, const char *name, const char *library,
                  GStrv environment) {
  g_autofree char *server = environment ? find_server(program, environment) : NULL;
  if (!server || !same_file_name(server, library)) {
    g_strfreev(environment);
    return false;
  }
  contender *self = g_new0(contender, 1);
  self->name = g_utf8_make_valid(name, -1);
  self->library = g_steal_pointer(&server);
  self->environment = environment;
  for (measure each = 0; each < MEASURE_COUNT; each++)
    self->samples[each] = g_array_new(FALSE, FALSE, sizeof(double));
  g_ptr_array_add(field, self);
  return true;
}

static bool enter_preloaded(GPtrArray *field, const char *program, const char *name,
                            const char *library) {
  return enter(field, program, name, library, preload_environment(library));
}

static bool enter_glibc(GPtrArray *field, const char *program) {
  if (enter(field, program, "glibc", LIBC_SO, g_get_environ()))
    return true;
  g_auto(GStrv) environment = g_get_environ();
  g_autofree char *usual = find_server(program, environment);
  if (!usual)
    fail("glibc's dynamic loader does not run %s", program);
  else if (!enter_preloaded(field, program, "glibc", LIBC_SO))
    fail("%s has a malloc of its own built in, which no library can replace", usual);
  else
    note("%s normally gets its malloc from %s; each allocator, glibc's too, is put in front of it",
         program, usual);
  return field->len > 0;
}

static bool enter_library(GPtrArray *field, const char *program, const char *name,
                          const char *path) {
  if (enter_preloaded(field, program, name, path))
    return true;
  fail("%s does not serve malloc when preloaded: it is not a shared library for this machine, "
       "does not export malloc, or lacks a library that it needs",
       path);
  return false;
}

static bool enter_snug(GPtrArray *field, const char *program) {
  g_autofree char *library = paths_library("libsnugmalloc.so");
  return library && enter_library(field, program, "snug", library);
}

static bool enter_peer(GPtrArray *field, const char *program, const struct peer *peer) {
  for (const char *const *soname = peer->sonames; *soname; soname++)
    if (enter_preloaded(field, program, peer->name, *soname))
      return true;
  return false;
}

static gboolean has_name(const void *entry, const void *name) {
  return g_str_equal(((const contender *)entry)->name, name);
}

static bool is_entered(GPtrArray *field, const char *name) {
  return g_ptr_array_find_with_equal_func(field, name, has_name, NULL);
}

/* "out/libfoo.so.2" is called foo, unless that name is taken. */
static bool enter_extra(GPtrArray *field, const char *program, const char *given) {
  if (!g_file_test(given, G_FILE_TEST_IS_REGULAR)) {
    fail("%s: %s", given, g_file_test(given, G_FILE_TEST_EXISTS) ? "not a file" : "no such file");
    return false;
  }
  g_autofree char *path = g_canonicalize_filename(given, NULL);
  g_autofree char *file_name = g_path_get_basename(given);
  char *suffix = strstr(file_name, ".so");
  if (suffix)
    *suffix = '\0';
  const char *name = file_name + (g_str_has_prefix(file_name, "lib") ? strlen("lib") : 0);
  return enter_library(field, program, *name && !is_entered(field, name) ? name : given, path);
}

static bool is_wanted(char **only, const char *name) {
  return !only || g_strv_contains((const char *const *)only, name);
}

GPtrArray *contenders_find(const char *program, char **only, char **extra) {
  g_autoptr(GPtrArray) field = g_ptr_array_new_with_free_func(contender_free);
  if (!enter_glibc(field, program) || (is_wanted(only, "snug") && !enter_snug(field, program)))
    return NULL;
  for (const struct peer *peer = peers; peer < peers + G_N_ELEMENTS(peers); peer++)
    if (is_wanted(only, peer->name) && !enter_peer(field, program, peer) && !only)
      note("%s is left out: it is not installed, or does not export malloc", peer->name);
  for (; only && *only; only++)
    if (!is_entered(field, *only)) {
      fail("'%s' is not an installed allocator; --only takes snug, mimalloc, jemalloc and tcmalloc",
           *only);
      return NULL;
    }
  for (; extra && *extra; extra++)
    if (!enter_extra(field, program, *extra))
      return NULL;
  return g_steal_pointer(&field);
}
