/* What every port has: the heap's header, and a trace of its calls if one is asked for. */
#ifndef SNUG_PORT_H
#define SNUG_PORT_H

#if __has_include("snug.h") /* the two copied files */
#include "snug.h"
#else
#include <snug/heap.h>
#endif

/* Define SNUG_PORT_TRACE as the name of a function that writes to any byte stream. It is called
 * with the heap locked, and must not allocate. */
#ifdef SNUG_PORT_TRACE
void SNUG_PORT_TRACE(const char *text, size_t length);

static void port_trace(void *context, const snug_event *event) {
  static bool has_header;
  char line[SNUG_TRACE_LINE];
  (void)context;
  if (!has_header)
    SNUG_PORT_TRACE(line, snug_trace_header(line));
  has_header = true;
  SNUG_PORT_TRACE(line, snug_trace_event(line, event));
}
#define PORT_HOOKS .on_alloc = port_trace, .on_free = port_trace
#else
#define PORT_HOOKS .on_alloc = NULL
#endif

#endif
