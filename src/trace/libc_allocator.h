/* The process's own malloc as an allocator. It is not in memlib, so it can only be timed. */
#ifndef SNUG_TRACE_LIBC_ALLOCATOR_H
#define SNUG_TRACE_LIBC_ALLOCATOR_H

#include "allocator.h"

extern const allocator libc_allocator;

#endif
