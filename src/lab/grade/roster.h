/* Finds the submissions in the folders that a teacher names. */
#ifndef SNUG_LAB_GRADE_ROSTER_H
#define SNUG_LAB_GRADE_ROSTER_H

#include "submission.h"

/* An array of submission, in the order of the operands and then of the names. On failure, prints
 * why and returns NULL. */
GPtrArray *roster_find(char **operands, const lab_settings *settings);

/* The rules of the generation that most submissions are written for. */
const lab_rules *roster_rules(const GPtrArray *roster);

#endif
