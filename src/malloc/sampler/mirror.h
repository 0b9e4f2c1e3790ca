/* A copy of the profile in a file, which outlasts the process. It is written through a shared
 * mapping, so there is nothing to flush and no descriptor for the program to close. The profile
 * itself stays in private memory, which a fork copies at one instant.
 *
 * The caller has the profile's lock. */
#ifndef SNUG_SAMPLER_MIRROR_H
#define SNUG_SAMPLER_MIRROR_H

#include "../os.h"
#include "format.h"

#pragma GCC visibility push(hidden)

/* Chooses the folder, and makes the file. False if that cannot be done. */
bool mirror_open(struct profile_header *profile, const char *folder);

/* To call before a change: the child of a fork then gets a file of its own. */
void mirror_follow_fork(struct profile_header *profile);

/* Copies a part of the profile to the file, if there is one. */
void mirror_write(const struct profile_header *profile, const void *part, size_t size);

#pragma GCC visibility pop

#endif
