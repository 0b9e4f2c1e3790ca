#include "candidate.h"

#include "io/message.h"
#include "profile/linkage.h"
#include "profile/preload.h"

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

static void candidate_free(void *pointer) {
  candidate *self = pointer;
  g_free(self->name);
  g_free(self->library);
  g_strfreev(self->environment);
  for (metric each = 0; each < METRIC_COUNT; each++)
    g_array_unref(self->samples[each]);
  g_free(self);
}

static bool same_file_name(const char *a, const char *b) {
  g_autofree char *left = g_path_get_basename(a), *right = g_path_get_basename(b);
  return g_str_equal(left, right);
}

/* Adds a candidate if `library` serves the program's malloc in `environment`, which it takes. */
static bool add_candidate(GPtrArray *candidates, const linkage *program, const char *name,
                          const char *library, GStrv environment) {
  g_autofree char *provider = environment ? linkage_find_malloc(program, environment) : NULL;
  if (!provider || !same_file_name(provider, library)) {
    g_strfreev(environment);
    return false;
  }
  candidate *self = g_new0(candidate, 1);
  self->name = g_utf8_make_valid(name, -1);
  self->library = g_steal_pointer(&provider);
  self->environment = environment;
  for (metric each = 0; each < METRIC_COUNT; each++)
    self->samples[each] = g_array_new(FALSE, FALSE, sizeof(double));
  g_ptr_array_add(candidates, self);
  return true;
}

static bool add_preloaded(GPtrArray *candidates, const linkage *program, const char *name,
                          const char *library) {
  return add_candidate(candidates, program, name, library, preload_environment(library));
}

static bool add_libc(GPtrArray *candidates, const linkage *program) {
  const char *name = linkage_libc_name(program), *file = linkage_libc_file(program);
  if (add_candidate(candidates, program, name, file, g_get_environ()))
    return true;
  g_auto(GStrv) environment = g_get_environ();
  g_autofree char *usual = linkage_find_malloc(program, environment);
  if (!usual)
    fail("%s's dynamic loader does not run %s", name, program->file.path);
  else if (!add_candidate(candidates, program, name, file,
                          preload_environment(linkage_libc_soname(program))))
    fail("%s has a malloc of its own built in, which no library can replace", usual);
  else
    note("%s normally gets its malloc from %s; each allocator, %s's too, is put in front of it",
         program->file.path, usual, name);
  return candidates->len > 0;
}

static bool add_library(GPtrArray *candidates, const linkage *program, const char *name,
                        const char *path) {
  if (add_preloaded(candidates, program, name, path))
    return true;
  fail("%s does not serve malloc when preloaded: it is not a shared library for this machine, "
       "does not export malloc, or lacks a library that it needs",
       path);
  return false;
}

static bool add_snug(GPtrArray *candidates, const linkage *program) {
  g_autofree char *library = preload_find_drop_in(program->file.path);
  return library && add_library(candidates, program, "snug", library);
}

static bool add_peer(GPtrArray *candidates, const linkage *program, const struct peer *peer) {
  for (const char *const *soname = peer->sonames; *soname; soname++)
    if (add_preloaded(candidates, program, peer->name, *soname))
      return true;
  return false;
}

static gboolean has_name(const void *entry, const void *name) {
  return g_str_equal(((const candidate *)entry)->name, name);
}

static bool has_candidate(GPtrArray *candidates, const char *name) {
  return g_ptr_array_find_with_equal_func(candidates, name, has_name, NULL);
}

/* "out/libfoo.so.2" is called foo, unless that name is taken. */
static bool add_extra(GPtrArray *candidates, const linkage *program, const char *given) {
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
  return add_library(candidates, program, *name && !has_candidate(candidates, name) ? name : given,
                     path);
}

static bool is_wanted(char **only, const char *name) {
  return !only || g_strv_contains((const char *const *)only, name);
}

GPtrArray *candidates_find(const char *path, char **only, char **extra) {
  linkage linked, *program = &linked;
  if (!linkage_read(program, path)) {
    fail("cannot compare allocators under %s: it is unreadable, or linked with neither glibc nor "
         "musl",
         path);
    return NULL;
  }
  g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func(candidate_free);
  if (!add_libc(candidates, program) || (is_wanted(only, "snug") && !add_snug(candidates, program)))
    return NULL;
  for (const struct peer *peer = peers; peer < peers + G_N_ELEMENTS(peers); peer++)
    if (is_wanted(only, peer->name) && !add_peer(candidates, program, peer) && !only)
      note("%s is left out: it is not installed%s, or does not export malloc", peer->name,
           program->libc == LIBC_MUSL ? " for musl" : "");
  for (; only && *only; only++)
    if (!has_candidate(candidates, *only)) {
      fail("'%s' is not an installed allocator; --only takes snug, mimalloc, jemalloc and tcmalloc",
           *only);
      return NULL;
    }
  for (; extra && *extra; extra++)
    if (!add_extra(candidates, program, *extra))
      return NULL;
  return g_steal_pointer(&candidates);
}
