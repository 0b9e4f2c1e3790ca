/* What a solution needs besides its own file, as far as the course's Makefile and folder tell. The
 * Makefile is read as text, and never run. */
#ifndef SNUG_LAB_SOLUTION_MAKEFILE_H
#define SNUG_LAB_SOLUTION_MAKEFILE_H

#include <glib.h>
#include <stdbool.h>

typedef struct makefile {
  bool has_makefile, has_m32;
  bool has_only_gcc;   /* it names that compiler, and not clang */
  GStrv flags;         /* for the compiler, from the last Makefile that has CFLAGS; or NULL */
  GPtrArray *includes; /* folders, as absolute paths */
  GPtrArray *sources;  /* C files that define functions which the solution calls; likewise */
} makefile;

/* For the solution whose text, without comments, is `code`. The Makefile is that of `folder`, or of
 * the folder above if this one is named src, srcs or sources. A later call adds another folder's.
 */
void makefile_read(makefile *self, const char *folder, const char *code);

void makefile_clear(makefile *self);

#endif
