/* Draws a heap as its own tags, links and variables describe it. */
#ifndef SNUG_LAB_CHECK_TAG_DIAGRAM_H
#define SNUG_LAB_CHECK_TAG_DIAGRAM_H

#include "inspection.h"

/* A table of the blocks around `focus`. The caller frees it. */
char *tag_diagram(const inspection *look, int64_t focus);

#endif
