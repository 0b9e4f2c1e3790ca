/* The traces that each generation's driver runs unless it is told otherwise. */
#ifndef SNUG_LAB_SCORE_DEFAULT_TRACES_H
#define SNUG_LAB_SCORE_DEFAULT_TRACES_H

#include "trace/rules.h"

#include <glib.h>

/* Adds those that the folder `from` holds, and returns whether there were any. Courses drop traces
 * from the list, so missing ones only draw a note. */
bool default_traces_add(GStrvBuilder *paths, const char *from, const lab_rules *rules);

#endif
