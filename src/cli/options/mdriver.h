/* The classic lab driver's flags, so that a course's scripts keep working. */
#ifndef SNUG_CLI_OPTIONS_MDRIVER_H
#define SNUG_CLI_OPTIONS_MDRIVER_H

#include "lab/runner/job.h"
#include "lab/score/scorecard.h"

/* -t and -f; and -v, -V, -g, -a and -l. */
extern const GOptionEntry mdriver_trace_options[];
extern const GOptionEntry mdriver_options[];

/* As traces_load, for the operands, -f and -t together. -t picks the traces that the driver for
 * `rules` takes from a folder. */
GPtrArray *mdriver_traces(char **operands, const lab_rules *rules);

/* Whether -t or -f was given. */
bool mdriver_names_traces(void);

/* Whether a flag asks for lines that would not fit into JSON. */
bool mdriver_prints_text(void);

/* Before the results: the team, if `loading` is not NULL and has one, and libc's speed. */
void mdriver_print_opening(const job_outcome *loading, const GPtrArray *traces);

/* After the results. */
void mdriver_print_closing(const scorecard *card);

#endif
