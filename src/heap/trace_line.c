/* Writes events as lines of a trace (see docs/traces.md), with no stdio and no state. A
 * block's id comes from its address, so a realloc that moves a block also gives its new id. */
#include "compiler.h"

#include <snug/heap.h>

static char *put_text(char *at, const char *text) {
  while (*text)
    *at++ = *text++;
  return at;
}

/* Writes a space and then the number. */
static char *put_number(char *at, size_t number) {
  size_t unit = 1;
  while (number / unit >= 10)
    unit *= 10;
  for (*at++ = ' '; unit; unit /= 10)
    *at++ = (char)('0' + number / unit % 10);
  return at;
}

/* Blocks are 8 bytes apart or more, so these differ within any 16 GiB. */
static char *put_id(char *at, const void *pointer) {
  return put_number(at, (uintptr_t)pointer / 8 & INT32_MAX);
}

static size_t end_line(const char *line, char *at) {
  *at++ = '\n';
  *at = '\0';
  return (size_t)(at - line);
}

size_t snug_trace_header(char line[SNUG_TRACE_LINE]) {
  return end_line(line, put_number(put_text(line, "snug-trace 1\n# pointer-size"), sizeof(void *)));
}

size_t snug_trace_event(char line[SNUG_TRACE_LINE], const snug_event *event) {
  char *at;
  if (event->kind == SNUG_EVENT_FAILURE) {
    at = put_number(put_text(line, "# failed"), event->size);
  } else if (event->kind == SNUG_EVENT_FREE) {
    at = put_id(put_text(line, "f"), event->previous);
  } else if (event->previous) {
    at = put_number(put_id(put_text(line, "r"), event->previous), event->size);
    if (event->pointer != event->previous)
      at = put_id(at, event->pointer);
  } else {
    at = put_text(line, event->alignment > 1 ? "m" : "a");
    at = put_number(put_id(at, event->pointer), event->size);
    if (event->alignment > 1)
      at = put_number(at, event->alignment);
  }
  return end_line(line, at);
}
