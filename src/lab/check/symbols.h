/* Turns the places that a trial reports into lines, functions and variables of mm.c. */
#ifndef SNUG_LAB_CHECK_SYMBOLS_H
#define SNUG_LAB_CHECK_SYMBOLS_H

#include "lab/solution/trial.h"

typedef struct symbols symbols;

/* For a build at the solution's current bits. */
symbols *symbols_open(solution *subject, bool with_probes);
void symbols_free(symbols *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(symbols, symbols_free)

const solution *symbols_solution(const symbols *self);

/* "?" if it is not known. */
const char *symbols_function(const symbols *self, uint32_t place);

/* Such as "mm.c:12 in mm_free". The caller frees this and the next. */
char *symbols_place(const symbols *self, uint32_t place);

/* The same with another line of that function, unless `line` is 0. */
char *symbols_place_at(const symbols *self, uint32_t place, unsigned line);

/* Its number, or 0 if the place is in another file. */
unsigned symbols_line(const symbols *self, uint32_t place);

/* The text of that line without its indentation, or NULL if that is not at hand. */
char *symbols_text(const symbols *self, uint32_t place);

/* The same for a line of the solution's file, from 1. */
char *symbols_line_text(const symbols *self, unsigned number);

/* A place whose code is on that line or the nearest before it, or 0. */
uint32_t symbols_place_of_line(const symbols *self, unsigned number);

/* Whether the place is in an adapter or a header of snug's own. */
bool symbols_is_snugs(const symbols *self, uint32_t place);

/* Whether the function around the place is so short that it only does what its caller says, as
 * one that reads or writes a tag does. */
bool symbols_is_accessor(const symbols *self, uint32_t place);

/* The start of the function around a place. */
uint32_t symbols_start(const symbols *self, uint32_t place);

/* The place at which a function starts, or 0. */
uint32_t symbols_entry(const symbols *self, const char *function);

/* The name of the variable that an EVENT_VARIABLE changed, such as "heads[3]". The caller frees it.
 */
char *symbols_variable_at(const symbols *self, const job_event *change);

typedef struct symbols_variable {
  const char *name;
  size_t start, size; /* within a job_globals' copies */
} symbols_variable;

/* An array of the variables that lie in `globals`. The names last as long as `self`. */
GArray *symbols_variables(const symbols *self, const job_globals *globals);

#endif
