/* What every build needs: a compiler, a folder to work in, and the sources that ship with snug.
 * A function that fails sets `messages`, which the caller frees. */
#ifndef SNUG_LAB_SOLUTION_TOOLCHAIN_H
#define SNUG_LAB_SOLUTION_TOOLCHAIN_H

#include "sandbox.h"

/* "gcc" or "clang": the preferred one, unless only the other is installed. */
const char *toolchain_compiler(bool prefers_clang);

/* A new, empty folder that is removed at exit; or NULL. May be called from several threads. */
char *toolchain_new_folder(char **messages);

/* The path of a shipped file or folder, given its path below src; or NULL. */
char *toolchain_source(const char *name, char **messages);

/* Runs a step of a build, with its temporary files in `folder`. `box` may be NULL. Returns as
 * child_run does, and always replaces `messages` with what it printed. */
int toolchain_run(const char *const *arguments, const char *folder, const sandbox *box,
                  char **messages);

#endif
