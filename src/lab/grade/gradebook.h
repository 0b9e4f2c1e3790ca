/* Writes the grades of a roster in each format. The caller checks the stream for errors. */
#ifndef SNUG_LAB_GRADE_GRADEBOOK_H
#define SNUG_LAB_GRADE_GRADEBOOK_H

#include "roster.h"

#include <stdio.h>

void gradebook_table(const GPtrArray *roster, FILE *stream);
void gradebook_csv(const GPtrArray *roster, FILE *stream);
void gradebook_json(const GPtrArray *roster, FILE *stream);

#endif
