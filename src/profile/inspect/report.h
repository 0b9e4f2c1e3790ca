/* Prints a snapshot. `earlier` is one to show the growth since, or NULL. The caller checks the
 * stream for errors. */
#ifndef SNUG_PROFILE_INSPECT_REPORT_H
#define SNUG_PROFILE_INSPECT_REPORT_H

#include "snapshot.h"

#include "io/json.h"

/* `sites` is the most call sites to list. */
void snapshot_print(FILE *stream, const snapshot *state, const snapshot *earlier, unsigned sites);

json_t *snapshot_json(const snapshot *state, const snapshot *earlier);

/* Prometheus's text format. */
void snapshot_print_metrics(FILE *stream, const snapshot *state);

#endif
