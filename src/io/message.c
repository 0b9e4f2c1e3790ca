#include "message.h"

#include "text.h"

#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool shows_progress;

static bool is_terminal(FILE *stream) {
  return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

const char *style(FILE *stream, text_style which) {
  static const char *const sequences[] = {
      [STYLE_PLAIN] = "\033[0m",   [STYLE_BOLD] = "\033[1m",     [STYLE_DIM] = "\033[2m",
      [STYLE_RED] = "\033[1;31m",  [STYLE_GREEN] = "\033[1;32m", [STYLE_YELLOW] = "\033[1;33m",
      [STYLE_BLUE] = "\033[1;34m",
  };
  const char *no_color = g_getenv("NO_COLOR");
  return is_terminal(stream) && !(no_color && *no_color) ? sequences[which] : "";
}

void progress_end(void) {
  if (shows_progress)
    fputs(ERASE_LINE, stderr);
  shows_progress = false;
}

void progress(const char *format, ...) {
  if (!is_terminal(stderr))
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *raw = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *text = text_line(raw, strlen(raw));
  fflush(stdout);
  fprintf(stderr, ERASE_LINE "%.78s", text); /* a line that wraps cannot be erased */
  shows_progress = true;
}

G_GNUC_PRINTF(2, 0) static void print_line(bool is_error, const char *format, va_list arguments) {
  g_autofree char *raw = g_strdup_vprintf(format, arguments);
  g_autofree char *text = text_printable(raw, strlen(raw));
  progress_end();
  fflush(stdout);
  if (is_error)
    fprintf(stderr, "%s: %serror:%s %s\n", g_get_prgname(), style(stderr, STYLE_RED),
            style(stderr, STYLE_PLAIN), text);
  else
    fprintf(stderr, "%s: %s\n", g_get_prgname(), text);
}

void note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line(false, format, arguments);
  va_end(arguments);
}

int fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line(true, format, arguments);
  va_end(arguments);
  return STATUS_USAGE;
}

int fail_usage(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line(true, format, arguments);
  va_end(arguments);
  fprintf(stderr, "Try '%s --help'.\n", g_get_prgname());
  return STATUS_USAGE;
}
