/* Writes a profile for other programs. The caller checks the stream for errors. */
#ifndef SNUG_PROFILE_SITES_EXPORT_H
#define SNUG_PROFILE_SITES_EXPORT_H

#include "profile.h"

#include "io/json.h"

/* A line for each stack, as flamegraph.pl and speedscope read them. */
void export_folded(const heap_profile *profile, measure which, FILE *stream);

/* pprof's protocol buffer, with every measure. It opens on `which`. */
void export_pprof(const heap_profile *profile, measure which, FILE *stream);

/* With the measures before `end`. */
json_t *export_json(const heap_profile *profile, measure end);

#endif
