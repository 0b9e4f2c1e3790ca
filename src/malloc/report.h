/* Lines on standard error, written without allocating. */
#ifndef SNUG_REPORT_H
#define SNUG_REPORT_H

#include <snug/heap.h>

#pragma GCC visibility push(hidden)

__attribute__((cold, format(printf, 1, 2))) void report(const char *format, ...);

/* Names the fault and the address, and aborts. */
__attribute__((cold, noreturn)) void report_misuse(snug_misuse misuse, const void *pointer);

#pragma GCC visibility pop

#endif
