/* The classic lab driver's flags, so that a course's scripts keep working. */
#ifndef SNUG_CLI_OPTIONS_MDRIVER_H
#define SNUG_CLI_OPTIONS_MDRIVER_H

#include "lab/runner/job.h"
#include "lab/score/scorecard.h"
#include "lab/solution/course.h"

/* -t and -f; and -v, -V, -g, -a and -l. */
extern const GOptionEntry mdriver_trace_options[];
extern const GOptionEntry mdriver_options[];

/* As traces_load, for the operands, -f and -t together. -t picks the course's traces from a folder.
 * For a solution, the course's own folder or ./traces comes before the bundled traces. */
GPtrArray *mdriver_traces(char **operands, const course *from, bool for_solution);

/* Whether that fell back on the bundled traces. */
bool mdriver_uses_bundled(void);

/* The folder above that of -t, or without -t the current one, if it has a config.h; else NULL. */
char *mdriver_handout(void);

/* Whether -t or -f was given. */
bool mdriver_names_traces(void);

/* Whether a flag asks for lines that would not fit into JSON. */
bool mdriver_prints_text(void);

/* Before the results: the team, if `loading` is not NULL and has one, and libc's speed. */
void mdriver_print_opening(const job_outcome *loading, const GPtrArray *traces);

/* After the results. */
void mdriver_print_closing(const scorecard *card);

#endif
