/* The options that say which machine and which build of the region heap a buffer is for. */
#ifndef SNUG_CLI_OPTIONS_TARGET_H
#define SNUG_CLI_OPTIONS_TARGET_H

#include "trace/fixed_heap.h"

#include <glib.h>

/* --small, --tag-bits, --pointer-size and --alignment. */
extern const GOptionEntry target_options[];

/* If the options contradict each other, prints why and returns false. */
bool target_chosen(heap_target *target);

/* Prints a note if the trace is from a program whose pointers may not be the target's. */
void target_check_trace(const heap_target *target, const trace *source);

#endif
