/* Confines a compiler or a runner: Landlock limits its files, and seccomp its system calls. */
#ifndef SNUG_LAB_SOLUTION_SANDBOX_H
#define SNUG_LAB_SOLUTION_SANDBOX_H

#include <glib.h>
#include <stdbool.h>

typedef struct sandbox sandbox;

/* Why this system cannot confine a process, or NULL if it can. */
const char *sandbox_obstacle(void);

/* Lets `program` read the system's programs, libraries and headers, and write in `folder`. It gets
 * no socket, and no way to reach another process. Only a compiler may start processes. */
sandbox *sandbox_new(const char *program, const char *folder, bool is_compiler);

/* Also lets it read a file, or all below a folder. A path that does not exist is ignored. */
void sandbox_allow_reading(sandbox *self, const char *path);

/* Confines the calling process for good. Safe between fork and exec. False on failure. */
bool sandbox_enter(const sandbox *self);

void sandbox_free(sandbox *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sandbox, sandbox_free)

#endif
