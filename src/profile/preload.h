/* Prepares to run a program with a library in front of its malloc. On failure, each function
 * prints why and returns NULL. */
#ifndef SNUG_PROFILE_PRELOAD_H
#define SNUG_PROFILE_PRELOAD_H

#include <glib.h>

/* The path of the program that a shell would run for `name`. Fails if the dynamic loader would
 * preload nothing into it or into its #! interpreter: it is static, set-uid or for another machine.
 * `verb` completes "cannot ... NAME" in that message, such as "record". */
char *preload_find_program(const char *name, const char *verb);

/* The same for `snug record`, which also takes a 32-bit x86 program. */
char *preload_find_recordable(const char *name);

/* The path of the build of snug's drop-in that suits a program's C library. */
char *preload_find_drop_in(const char *program);

/* This process's environment, with `library` first in LD_PRELOAD. The path may hold spaces. */
GStrv preload_environment(const char *library);

/* The same, with the recorder that suits a program's word size. */
GStrv preload_recorder_environment(const char *program);

#endif
