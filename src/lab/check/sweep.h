/* Runs a solution on many traces, several at a time. */
#ifndef SNUG_LAB_CHECK_SWEEP_H
#define SNUG_LAB_CHECK_SWEEP_H

#include "mode.h"

/* The trials of the traces from `first` on, in order: at least one. No further trial is begun once
 * one has failed, or mode_work_seconds has passed `deadline`. The solution must be compiled. */
GPtrArray *sweep(check_mode mode, const GPtrArray *traces, unsigned first, double deadline);

#endif
