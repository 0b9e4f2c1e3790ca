/* One student's work: a folder, an archive or a C file. */
#ifndef SNUG_LAB_GRADE_SUBMISSION_H
#define SNUG_LAB_GRADE_SUBMISSION_H

#include "lab/score/evaluation.h"

typedef struct submission {
  char *name;            /* unique in the roster */
  char *path;            /* of its mm.c, or of what has none; through an archive as if a folder */
  solution *subject;     /* NULL if there is nothing to run */
  evaluation *evaluated; /* NULL until it is verified */
  char *reason;          /* why it failed, or NULL */
  char *version;         /* which of Autolab's it is, in words; or NULL */
  char *remark;          /* on one that passed, or NULL */
  char *diagnosis;       /* the report of snug check, or NULL */
  double overfit;        /* utilization lost on scaled traces, from 0 to 1; NAN if unknown */
} submission;

/* `shown` is what the teacher knows `path` as. Never NULL: what is wrong becomes the reason. */
submission *submission_new(const char *path, const char *shown, const lab_settings *settings);
void submission_free(submission *self);

/* The paths in a folder, without those that macOS adds to an archive. */
GPtrArray *submission_entries(const char *folder);

/* The solutions that lie nearest to the top of a folder. */
GPtrArray *submission_solutions(const char *folder);

/* 0 for one that failed, unless the settings give partial credit. */
points submission_points(const submission *self);

/* Why it failed, and any remarks, on one line. The caller frees this and the next. */
char *submission_note(const submission *self);

/* The text, with the temporary path of an unpacked solution replaced by the one that is shown. */
char *submission_shown_text(const submission *self, const char *text);

#endif
