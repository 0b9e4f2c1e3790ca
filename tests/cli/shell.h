/* Tests the command as a user runs it: through a shell, with the build folder on PATH. */
#ifndef SNUG_TESTS_CLI_SHELL_H
#define SNUG_TESTS_CLI_SHELL_H

#include "unit.h"

/* Runs a bash script in a new, empty folder, and asserts on its exit status and output. In `out`
 * and `err`, `*` stands for any text and `?` for one character. The script stops at the first
 * command that fails, also within a pipeline. $SOURCE and $BUILD are the project's folders. */
#define assert_shell(script, status, out, err)                                                     \
  assert_shell_at(script, status, out, err, __FILE__, __LINE__)

void assert_shell_at(const char *script, int status, const char *out, const char *err,
                     const char *file, int line);

#endif
