/* Finds the submissions in the folders that a teacher names. */
#ifndef SNUG_LAB_GRADE_ROSTER_H
#define SNUG_LAB_GRADE_ROSTER_H

#include "lab/score/evaluation.h"

typedef struct submission {
  char *name;            /* of its folder or file; unique in the roster */
  char *path;            /* of its mm.c, or of the folder that has none */
  solution *subject;     /* NULL if there is nothing to run */
  evaluation *evaluated; /* NULL until it is verified */
  char *reason;          /* why it gets no points, or NULL */
  char *remark;          /* on one that passed, or NULL */
  double overfit;        /* utilization lost on scaled traces, from 0 to 1; NAN if unknown */
} submission;

/* An array of submission, in the order of the operands and then of the names. On failure, prints
 * why and returns NULL. */
GPtrArray *roster_find(char **operands, const lab_settings *settings);

/* The rules of the generation that most submissions are written for. */
const lab_rules *roster_rules(const GPtrArray *roster);

#endif
