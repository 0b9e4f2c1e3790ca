/* Compiles a solution, and the runner that loads it, each at most once for a kind of build. */
#ifndef SNUG_LAB_SOLUTION_COMPILE_H
#define SNUG_LAB_SOLUTION_COMPILE_H

#include "solution.h"

/* A shared object, for the solution's current `bits`. Without probes, it is optimized as its
 * generation's Makefile has it. With them, it is not, and tells the runner of each access. */
const solution_build *compile_solution(solution *self, bool with_probes);

/* The compiler's warnings about values that are missing. The solution keeps the text. */
const char *compile_warnings(solution *self);

/* Solutions share their runners, also across threads. */
const solution_build *compile_runner(const solution *self);

/* Makes the runner and both builds now, which is quicker than one after the other. */
void compile_all(solution *self);

#endif
