/* Turns the places that a trial reports into lines, functions and variables of mm.c. */
#ifndef SNUG_LAB_CHECK_SYMBOLS_H
#define SNUG_LAB_CHECK_SYMBOLS_H

#include "lab/solution/trial.h"

typedef struct symbols symbols;

/* For the build that the trial ran, which must be of the solution's current bits. */
symbols *symbols_open(solution *subject, const trial *run);
void symbols_free(symbols *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(symbols, symbols_free)

/* "?" if it is not known. */
const char *symbols_function(const symbols *self, uint32_t place);

/* Such as "mm.c:12 in mm_free". The caller frees this and the next. */
char *symbols_place(const symbols *self, uint32_t place);

/* The text of that line without its indentation, or NULL if it is in another file. */
char *symbols_text(const symbols *self, uint32_t place);

typedef struct symbols_variable {
  const char *name;
  size_t start, size; /* within a job_globals' copies */
} symbols_variable;

/* An array of the variables that lie in `globals`. The names last as long as `self`. */
GArray *symbols_variables(const symbols *self, const job_globals *globals);

#endif
