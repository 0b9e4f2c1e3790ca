/* The system calls that a confined process may make. Any other fails with ENOSYS. */
#ifndef SNUG_LAB_SOLUTION_SYSTEM_CALLS_H
#define SNUG_LAB_SOLUTION_SYSTEM_CALLS_H

#include <linux/filter.h>
#include <stdbool.h>

/* A seccomp filter that lasts as long as the command, or NULL on failure. May be called from
 * several threads. */
const struct sock_fprog *system_calls_filter(bool is_compiler);

#endif
