/* Turns the spools of a program, and of all that it starts, into trace files named after -o. */
#ifndef SNUG_PROFILE_RECORDING_H
#define SNUG_PROFILE_RECORDING_H

#include "stacks/wrappers.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef struct recording recording;

/* Opens the output as output_open does, and makes a folder for the spools. On failure, prints why
 * and returns NULL. */
recording *recording_new(const char *path, unsigned flags, const wrapper_rules *wrappers);

/* Removes any trace that was not finished. */
void recording_free(recording *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(recording, recording_free)

const char *recording_folder(const recording *self);

/* Does a little of the work while the program runs. Returns false if there was none to do. */
bool recording_advance(recording *self, pid_t program);

/* Writes all the traces and a summary. On failure, prints why and returns false. */
bool recording_finish(recording *self, pid_t program, const char *name);

#endif
