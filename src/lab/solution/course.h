/* A course's rules and traces: those of a generation, as changed by the course's config.h. */
#ifndef SNUG_LAB_SOLUTION_COURSE_H
#define SNUG_LAB_SOLUTION_COURSE_H

#include "trace/rules.h"

#include <glib.h>

typedef struct course {
  lab_rules rules;
  bool has_config;    /* a config.h was read */
  GStrv trace_names;  /* that its driver runs unless it is told otherwise */
  char *trace_folder; /* in which the driver looks for them */
} course;

/* Reads the config.h in `folder`, if that is not NULL and has one. A config.h that cannot be used
 * draws a note. If `keeps_rules`, only the traces are taken from it. */
course *course_new(const char *folder, const lab_rules *generation, bool keeps_rules);

void course_free(course *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(course, course_free)

/* Adds those of the course's traces that `folder` holds, and returns whether there were any.
 * Courses drop traces from the list, so missing ones only draw a note. */
bool course_add_traces(const course *self, GStrvBuilder *paths, const char *folder);

#endif
