/* Rebuilds the call stacks of a spool from its SPOOL_STACK events. */
#ifndef SNUG_PROFILE_STACK_READER_H
#define SNUG_PROFILE_STACK_READER_H

#include "recorder/spool.h"
#include "stacks/wrappers.h"

#include <stdio.h>

typedef struct stack_reader stack_reader;

stack_reader *stack_reader_new(const wrapper_rules *rules);
void stack_reader_free(stack_reader *self);

/* Writes to the trace what the event says about the requests that follow it. */
void stack_reader_take(stack_reader *self, spool_event event, FILE *stream);

#endif
