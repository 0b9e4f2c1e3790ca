/* Runs a program that is being recorded, and passes signals on to it. */
#ifndef SNUG_PROFILE_SUPERVISE_H
#define SNUG_PROFILE_SUPERVISE_H

#include "recording.h"

/* Writes the traces as the program runs. Returns its exit status as a shell reports it, or prints
 * why it could not be recorded and returns STATUS_USAGE. */
int supervise(recording *traces, const char *program, char **arguments, char **environment);

#endif
