/* Makes a failing trace as short as it can, and its sizes as plain. */
#ifndef SNUG_LAB_CHECK_SHRINK_H
#define SNUG_LAB_CHECK_SHRINK_H

#include "mode.h"
#include "spectrum.h"
#include "trace/build.h"

/* A trace on which the mode shows a fault, as it did in `failure`. It may be another fault: one
 * that takes fewer ops is usually nearer to the cause. Works for about `seconds`, and adds the
 * traces that pass on the way to `passes`. */
trace *shrink(check_mode mode, const trial *failure, double seconds, spectrum *passes);

#endif
