/* What the evidence on a fault suggests. No hint is given without its evidence. */
#ifndef SNUG_LAB_CHECK_HINTS_H
#define SNUG_LAB_CHECK_HINTS_H

#include "finding.h"
#include "symbols.h"

/* What went wrong, in a sentence. */
char *hints_headline(const finding *found);

/* An array of sentences, which may be empty. `spans` is the layout before the failing op. */
GPtrArray *hints_for(const finding *found, const GArray *spans, const symbols *names);

#endif
