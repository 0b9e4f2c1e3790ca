/* Prints a finding: what went wrong, where, and what to try. */
#ifndef SNUG_LAB_CHECK_EXPLAIN_H
#define SNUG_LAB_CHECK_EXPLAIN_H

#include "finding.h"

void explain(const finding *found);

/* Prints a sentence after a coloured label, folded to the width of a terminal. */
void explain_aside(const char *label, const char *text);

#endif
