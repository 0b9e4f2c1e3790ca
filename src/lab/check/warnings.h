/* Mistakes that show in a solution's text. They are only evidence on a fault that a run has shown.
 */
#ifndef SNUG_LAB_CHECK_WARNINGS_H
#define SNUG_LAB_CHECK_WARNINGS_H

#include "lab/solution/solution.h"

typedef enum warning_kind {
  WARNING_UNINITIALIZED,
  WARNING_NO_RETURN,
  WARNING_BARE_MACRO, /* its body or its argument has no parentheses, and it is used where that
                         matters */
  WARNING_NO_EFFECT,  /* a comparison in place of an assignment */
  WARNING_EMPTY_BODY,
  WARNING_HIDDEN_GLOBAL,
  WARNING_NEGATED_MASK, /* by `!` in place of `~` */
  WARNING_NO_HEADER,    /* a tag is read at a payload's own address */
  WARNING_LIBC_CALL,
  WARNING_KIND_COUNT
} warning_kind;

typedef struct warning {
  warning_kind kind;
  unsigned line; /* of the solution's own file */
} warning;

/* A clause that follows the place. */
const char *warning_reason(warning_kind kind);

/* An array of warning. */
GArray *warnings_for(solution *subject);

#endif
