#include "text.h"

#include "trace/write.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

trace *trace_from_bytes(const void *bytes, size_t size, GError **error) {
  int file = memfd_create("trace", 0);
  if (pwrite(file, bytes, size, 0) != (ssize_t)size || dup2(file, STDIN_FILENO) < 0)
    g_error("cannot make a file in memory");
  if (file != STDIN_FILENO)
    close(file);
  return trace_read("-", error);
}

trace *trace_from_text(const char *text) {
  GError *error = NULL;
  trace *result = trace_from_bytes(text, strlen(text), &error);
  g_assert_no_error(error);
  return result;
}

char *trace_to_text(const trace *source, const lab_rules *rules) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  if (rules)
    trace_write_for_driver(source, rules, stream);
  else
    trace_write(source, NULL, stream);
  fclose(stream);
  return text;
}
