/* Says where a sound solution loses utilization. */
#ifndef SNUG_LAB_COACH_WASTE_REPORT_H
#define SNUG_LAB_COACH_WASTE_REPORT_H

#include <glib.h>

/* A row for each trial, which passed and kept its steps, then the sizes to blame in the worst. */
void waste_print(const GPtrArray *trials);

#endif
