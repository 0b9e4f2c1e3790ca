/* Prints findings: what went wrong, where, and what to try. */
#ifndef SNUG_LAB_CHECK_EXPLAIN_H
#define SNUG_LAB_CHECK_EXPLAIN_H

#include "finding.h"

#include <stdio.h>

/* The first is told in full, and the others briefly. */
void explain(FILE *out, const GPtrArray *findings);

/* Prints a sentence after a coloured label, folded to the width of a terminal. */
void explain_aside(FILE *out, const char *label, const char *text);

#endif
