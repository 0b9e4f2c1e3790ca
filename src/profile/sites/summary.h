/* Prints a profile's largest call sites, for a person to read. */
#ifndef SNUG_PROFILE_SITES_SUMMARY_H
#define SNUG_PROFILE_SITES_SUMMARY_H

#include "profile.h"

#include <stdio.h>

/* Prints `title`, the total, and up to `most` sites, each with its commonest callers. */
void summary_print_sites(FILE *stream, const heap_profile *profile, measure which,
                         const char *title, unsigned most);

/* Says so if the profile is not complete. */
void summary_note_gaps(const heap_profile *profile);

#endif
