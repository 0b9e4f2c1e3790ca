#include "sandbox.h"

#include "lab/runner/job.h"
#include "system_calls.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  /* Every right that Landlock's first version knows. The filter refuses what later ones added. */
  ALL_RIGHTS = 2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1,
  READ = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_EXECUTE,
  WRITE =
      LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE,
  FILE_RIGHTS =
      LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_EXECUTE,
};

struct sandbox {
  int ruleset;
  const struct sock_fprog *filter;
};

const char *sandbox_obstacle(void) {
  if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < 1)
    return "the kernel offers no Landlock, which needs Linux 5.13 or later";
  if (prctl(PR_GET_SECCOMP) < 0 || !system_calls_filter(false))
    return "the kernel offers no seccomp filters";
  return NULL;
}

static void allow(sandbox *self, const char *path, uint64_t rights) {
  struct landlock_path_beneath_attr rule = {
      .allowed_access = g_file_test(path, G_FILE_TEST_IS_DIR) ? rights : rights & FILE_RIGHTS,
      .parent_fd = open(path, O_PATH | O_CLOEXEC)};
  if (rule.parent_fd < 0)
    return;
  syscall(SYS_landlock_add_rule, self->ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  close(rule.parent_fd);
}

void sandbox_allow_reading(sandbox *self, const char *path) {
  allow(self, path, READ);
}

/* Not the whole prefix, which may be a home folder. */
static void allow_prefix(sandbox *self, const char *prefix) {
  static const char *const parts[] = {"bin", "include", "lib", "lib32", "lib64", "libexec"};
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    g_autofree char *path = g_build_filename(prefix, parts[i], NULL);
    allow(self, path, READ);
  }
}

static void allow_program(sandbox *self, const char *program, bool with_prefix) {
  g_autofree char *found = g_find_program_in_path(program);
  g_autofree char *path = found ? realpath(found, NULL) : NULL;
  if (!path)
    return;
  allow(self, path, READ);
  g_autofree char *prefix = g_canonicalize_filename("../..", path);
  if (with_prefix)
    allow_prefix(self, prefix);
}

sandbox *sandbox_new(const char *program, const char *folder, bool is_compiler) {
  struct landlock_ruleset_attr handled = {.handled_access_fs = ALL_RIGHTS};
  sandbox *self = g_new(sandbox, 1);
  int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  /* A child's low descriptors are replaced before it enters. */
  self->ruleset = fcntl(ruleset, F_DUPFD_CLOEXEC, JOB_DESCRIPTOR + 1);
  close(ruleset);
  self->filter = system_calls_filter(is_compiler);
  allow_prefix(self, "/");
  allow_prefix(self, "/usr");
  allow_program(self, program, is_compiler);
  allow(self, "/etc/ld.so.cache", READ);
  allow(self, "/dev/null", READ | WRITE);
  allow(self, folder, READ | WRITE);
  return self;
}

bool sandbox_enter(const sandbox *self) {
  return self->filter && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_landlock_restrict_self, self->ruleset, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, self->filter) == 0;
}

void sandbox_free(sandbox *self) {
  close(self->ruleset);
  g_free(self);
}
