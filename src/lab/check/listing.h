/* Shows a short trace as the calls that it makes. */
#ifndef SNUG_LAB_CHECK_LISTING_H
#define SNUG_LAB_CHECK_LISTING_H

#include "lab/solution/trial.h"

#include <stdio.h>

/* More ops than this are too many to follow by hand. */
enum { LISTING_MAX_OPS = 20 };

/* The name of the solution's function that an op, or JOB_INIT, calls. */
const char *listing_function(const trace *source, uint32_t op);

/* Such as "operation 3, mm_free(block 1)", or "mm_init". The caller frees this and the next. */
char *listing_op(const trace *source, uint32_t op);

/* The last ops on one line, as a file has them. */
char *listing_inline(const trace *source);

/* The last ops, each with the address that it returned. `cause` is an op to mark too, if it is not
 * the failing one. */
void listing_print(FILE *out, const trial *failure, uint32_t cause);

#endif
