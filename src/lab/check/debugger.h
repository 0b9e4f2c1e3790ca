/* Shows a finding in gdb. */
#ifndef SNUG_LAB_CHECK_DEBUGGER_H
#define SNUG_LAB_CHECK_DEBUGGER_H

#include "finding.h"

/* Stops before the access that is to blame, or else at the start of the failing call. Returns the
 * command's exit status once the user has left gdb. */
int debugger_start(const finding *found);

#endif
