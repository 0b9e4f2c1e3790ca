/* The line to change is often not the one that touched the heap, but the test or the sum that led
 * to it. This finds those in the source, within the function around a place. */
#ifndef SNUG_LAB_CHECK_LINES_H
#define SNUG_LAB_CHECK_LINES_H

#include "symbols.h"

typedef enum line_kind {
  LINE_SIGNATURE,
  LINE_BRANCH, /* the `if` or `else` that it is under */
  LINE_TEST,   /* the `if` on it or next after it */
  LINE_RETURN, /* on it or next after it */
  LINE_LOOP,   /* the `for` or `while` that it is in */
  LINE_MOVE,   /* the function's last call of malloc */
  LINE_GROWTH, /* the function's first call of mem_sbrk */
  LINE_SIZE,   /* which computes, from the requested size, a variable that it uses */
} line_kind;

/* The line's number in the solution's own file, or 0 if there is none. */
unsigned lines_find(const symbols *names, uint32_t place, line_kind kind);

/* Whether the function around the place only writes the tags that its callers tell it to. */
bool lines_is_setter(const symbols *names, uint32_t place);

/* Whether the solution calls the function around the place, and never uses its result. */
bool lines_is_result_dropped(const symbols *names, uint32_t place);

#endif
