/* A user's mm.c: what can be told from its text, and the builds of it that have been made. */
#ifndef SNUG_LAB_SOLUTION_SOLUTION_H
#define SNUG_LAB_SOLUTION_SOLUTION_H

#include "course.h"
#include "interface.h"
#include "lab/runner/job.h"
#include "lab/settings.h"
#include "makefile.h"

#include <glib.h>

/* A compiled file, or why there is none. */
typedef struct solution_build {
  char *path;
  char *folder;        /* which holds nothing of any other build */
  job_verdict failure; /* VERDICT_NOT_LOADED if mm.c is to blame, VERDICT_NO_RUNNER if not */
  char *messages;      /* of the compiler, or why there is no file */
} solution_build;

typedef struct solution {
  char *path;
  char *root; /* the file or folder that is the submission: all that it may read when confined */
  GStrv lines;
  GStrv code_lines; /* the same, without comments and strings */
  bool is_binary;   /* a library that is compiled already, and has no lines */
  bool lacks_realloc;
  const interface *interface;
  makefile needs;
  unsigned own_source_count; /* the sources that it needs after these are the handout's */
  course *course;
  const lab_settings *settings;
  const lab_rules *generation; /* that it is written for */
  const lab_rules *rules;      /* that it is judged by: those of --rules, or its course's */
  char *checker_type;          /* that mm_checkheap returns, or NULL if there is none */
  unsigned seconds;            /* that it may take for one trace */
  unsigned bits;               /* 64 or 32, for the next run */
  bool may_change_bits;        /* courses build its generation for both, and --bits did not say */
  bool has_courses_bits; /* a Makefile has said which, so the points are those at these bits */
  char *warnings;        /* of the compiler, once they have been asked for */
  solution_build builds[2][2]; /* by whether it has 32 bits, then by whether it has probes */
} solution;

/* Reads the file. Nothing is compiled until it is run. `settings` must outlive the solution. On
 * failure, returns NULL with a message that names the file. */
solution *solution_open(const char *path, const lab_settings *settings, GError **error);

/* The same, for a file of the submission `root`. */
solution *solution_open_in(const char *root, const char *path, const lab_settings *settings,
                           GError **error);

void solution_free(solution *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(solution, solution_free)

/* From 64 bits to 32, or back. */
void solution_change_bits(solution *self);

#endif
