/* Lines on standard error, written without allocating; and what only the checked build does. */
#ifndef SNUG_REPORT_H
#define SNUG_REPORT_H

#include "base.h"

#include <snug/heap.h>

__attribute__((cold, format(printf, 1, 2))) void report(const char *format, ...);

/* These name the fault, and abort. */
__attribute__((cold, noreturn)) void report_misuse(snug_misuse misuse, const void *pointer);
__attribute__((cold, noreturn)) void report_failed(const char *function, const char *claim);

#ifdef SNUG_CHECKED
#define IS_CHECKED true
#else
#define IS_CHECKED false
#endif

#define ASSERT(claim) (!IS_CHECKED || (claim) ? (void)0 : report_failed(__func__, #claim))

/* The checked build counts what would limit a program on many cores. */
enum event { LOCK_TAKEN, SHARED_WRITE, EVENTS };
extern _Atomic size_t event_counts[EVENTS];

static SNUG_HOT void count_event(enum event event) {
  if (IS_CHECKED)
    relaxed_add(&event_counts[event], 1);
}

#endif
