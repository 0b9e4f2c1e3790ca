/* The interfaces that courses give an allocator, and how each is turned into the lab's. */
#ifndef SNUG_LAB_SOLUTION_INTERFACE_H
#define SNUG_LAB_SOLUTION_INTERFACE_H

#include "trace/rules.h"

typedef struct interface {
  const char *pattern; /* that a solution's code matches */
  const char *prefix;  /* of its functions' names, before "malloc" */
  const char *adapter; /* a file of src/lab/courses, or NULL */
  const char *flags;   /* for the compiler, or NULL */
} interface;

/* NULL if the code has none of them. */
const interface *interface_of(const char *code);

/* The C library's own, which is also what a compiled library is taken to have. */
extern const interface *const interface_of_libc;

/* For a solution that comes with an adapter of the user's. */
extern const interface interface_of_user;

rules_generation interface_generation(const char *code);

#endif
