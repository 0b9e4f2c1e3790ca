/* mallinfo and its kin, for the C libraries that declare them. */
#ifndef SNUG_PORT_MALLINFO_H
#define SNUG_PORT_MALLINFO_H

#include "port.h"

#include <malloc.h>
#include <stdio.h>

#define FIELD(value) (__typeof__(((struct mallinfo *)0)->arena))(value)

static inline struct mallinfo port_mallinfo(void) {
  snug_heap_stats stats = snug_heap_get_stats(snug_libc_heap());
  return (struct mallinfo){.arena = FIELD(stats.size),
                           .usmblks = FIELD(stats.peak + stats.overhead),
                           .uordblks = FIELD(stats.used + stats.overhead),
                           .fordblks = FIELD(stats.free)};
}

/* `print` is fprintf, or a version of it without floating point. */
static inline void port_malloc_stats(int (*print)(FILE *, const char *, ...)) {
  snug_heap_stats stats = snug_heap_get_stats(snug_libc_heap());
  print(stderr, "heap: %lu bytes, %lu used, %lu at the peak, %lu free\n", (unsigned long)stats.size,
        (unsigned long)stats.used, (unsigned long)stats.peak, (unsigned long)stats.free);
}

#endif
