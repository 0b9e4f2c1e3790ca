/* The way into the kernel. It passes the C library by, because a preloaded library may wrap any of
 * that one's functions, and allocate in the wrapper. */
#ifndef SNUG_SYSCALL_H
#define SNUG_SYSCALL_H

#include <stdint.h>

/* Gives the call's result, or the negative of its error. It leaves errno alone, and a thread is
 * never cancelled in it. The tests link a definition of their own. */
long raw_syscall(long number, const uintptr_t arguments[6]);

#endif
