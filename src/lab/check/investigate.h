/* Turns a failure into a finding. */
#ifndef SNUG_LAB_CHECK_INVESTIGATE_H
#define SNUG_LAB_CHECK_INVESTIGATE_H

#include "finding.h"

/* Shrinks the trace for about `seconds`, and gathers the evidence on what is left. NULL if the mode
 * does not show the failure again. */
finding *investigate(check_mode mode, const trial *failure, double seconds);

#endif
