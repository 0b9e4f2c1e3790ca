/* Tells the functions that allocate on behalf of their callers, such as xmalloc. */
#ifndef SNUG_PROFILE_STACKS_WRAPPERS_H
#define SNUG_PROFILE_STACKS_WRAPPERS_H

#include "trace/call_tree.h"

#include <stdbool.h>

typedef struct wrapper_rules {
  char **names;       /* more patterns, with * and ?, that end in NULL; or NULL */
  gboolean keeps_all; /* no function is a wrapper */
} wrapper_rules;

bool is_wrapper(const call_frame *frame, const wrapper_rules *rules);

#endif
