#include "preload.h"

#include "executable.h"
#include "linkage.h"

#include "io/message.h"
#include "io/paths.h"

#include <elf.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* If so, the loader runs in secure mode and ignores a preloaded path; see ld.so(8). */
static bool gains_privilege(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 &&
         ((status.st_mode & S_ISUID && status.st_uid != getuid()) ||
          (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
          (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

/* Whether it is a 32-bit x86 program, and snug a 64-bit one. */
static bool is_32_bit(const executable *found) {
  return found->machine == EM_386 && executable_read("/proc/self/exe").machine == EM_X86_64;
}

/* Why nothing can be preloaded into a program, or NULL if nothing is known to prevent it. */
static char *find_obstacle(const char *program, bool takes_32_bit) {
  executable found = executable_resolve(program);
  executable own = executable_read("/proc/self/exe");
  const char *reason = NULL;
  if (found.is_elf && !*found.loader)
    reason = "is statically linked";
  else if (found.is_elf && !(takes_32_bit && is_32_bit(&found)) &&
           (found.word_class != own.word_class || found.machine != own.machine))
    reason = "is built for another word size or machine than snug";
  else if (!*found.interpreter && gains_privilege(found.path))
    reason = "is set-uid, set-gid or has capabilities";
  return reason ? g_strdup_printf("%s %s", found.path, reason) : NULL;
}

static void explain_missing(const char *name) {
  if (g_file_test(name, G_FILE_TEST_IS_EXECUTABLE) && !strchr(name, '/') &&
      g_file_test(name, G_FILE_TEST_IS_REGULAR))
    fail("%s: command not found; did you mean ./%s?", name, name);
  else if (g_file_test(name, G_FILE_TEST_EXISTS))
    fail("%s: not an executable file", name);
  else if (strpbrk(name, " ="))
    fail("%s: command not found; no shell reads the command, so for one use sh -c '...'", name);
  else
    fail("%s: command not found", name);
}

/* The kernel would only say that some file does not exist. */
static bool lacks_interpreter(const char *name, const char *path) {
  executable found = executable_read(path);
  if (!*found.interpreter || g_file_test(found.interpreter, G_FILE_TEST_EXISTS))
    return false;
  if (g_str_has_suffix(found.interpreter, "\r"))
    fail("%s: its #! line ends in CRLF; save it with Unix line ends", name);
  else
    fail("%s: its #! line names %s, which does not exist", name, found.interpreter);
  return true;
}

static char *find_program(const char *name, const char *verb, bool takes_32_bit) {
  g_autofree char *path = g_find_program_in_path(name);
  if (!path)
    explain_missing(name);
  if (!path || lacks_interpreter(name, path))
    return NULL;
  g_autofree char *obstacle = find_obstacle(path, takes_32_bit);
  if (obstacle) {
    fail("cannot %s %s: %s, so no library can be preloaded into it", verb, name, obstacle);
    return NULL;
  }
  return g_steal_pointer(&path);
}

char *preload_find_program(const char *name, const char *verb) {
  return find_program(name, verb, false);
}

char *preload_find_recordable(const char *name) {
  return find_program(name, "record", true);
}

char *preload_find_drop_in(const char *program) {
  linkage linked;
  if (!linkage_read(&linked, program) || linked.libc != LIBC_MUSL)
    return paths_library("libsnugmalloc.so");
  if (SNUG_HAS_MUSL_DROP_IN)
    return paths_private_library("musl/libsnugmalloc.so");
  fail("%s is linked with musl, and snug has no drop-in for that; install musl-gcc (musl-tools on "
       "Debian), and build snug again",
       linked.file.path);
  return NULL;
}

static GStrv prepend(GStrv environment, const char *variable, const char *item) {
  const char *old = g_environ_getenv(environment, variable);
  g_autofree char *list = g_strjoin(":", item, old && *old ? old : NULL, NULL);
  return g_environ_setenv(environment, variable, list, TRUE);
}

/* Preloads a library by its name alone, and has the loader look in its folder. */
static GStrv preload_by_search(const char *library) {
  g_autofree char *folder = g_path_get_dirname(library);
  g_autofree char *name = g_path_get_basename(library);
  if (strpbrk(folder, ":;") || strpbrk(name, " :")) {
    fail("the dynamic loader cannot preload %s; move it to a path without colons or spaces",
         library);
    return NULL;
  }
  return prepend(prepend(g_get_environ(), "LD_LIBRARY_PATH", folder), "LD_PRELOAD", name);
}

/* The loader splits LD_PRELOAD at spaces and colons, and has no escape. It splits LD_LIBRARY_PATH
 * at colons and semicolons, so that is the way to name a folder with a space. */
GStrv preload_environment(const char *library) {
  return strpbrk(library, " :") ? preload_by_search(library)
                                : prepend(g_get_environ(), "LD_PRELOAD", library);
}

GStrv preload_recorder_environment(const char *program) {
  executable found = executable_resolve(program);
  g_autofree char *library = paths_private_library("libsnugrecord.so");
  if (!library || !is_32_bit(&found))
    return library ? preload_environment(library) : NULL;
  if (!SNUG_HAS_32_BIT_RECORDER) {
    fail("%s is a 32-bit program, and snug has no recorder for that; install what gcc -m32 needs "
         "(gcc-multilib on Debian), and build snug again",
         found.path);
    return NULL;
  }
  /* A search passes over a library of the wrong word size, so children of both sizes get theirs. */
  g_autofree char *narrow = paths_private_library("32/libsnugrecord.so");
  g_autofree char *folder = narrow ? g_path_get_dirname(narrow) : NULL;
  GStrv environment = narrow ? preload_by_search(library) : NULL;
  return environment ? prepend(environment, "LD_LIBRARY_PATH", folder) : NULL;
}
