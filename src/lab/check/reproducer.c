#include "reproducer.h"

#include "io/shell_word.h"
#include "trace/write.h"

/* For the stock driver, unless the fault needs a call that such a file cannot hold. */
static char *reproducer_text(const finding *found, bool *suits_driver) {
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  *suits_driver = !trace_write_for_driver(found->reproducer, found->mode.subject->rules, stream);
  if (!*suits_driver) {
    rewind(stream);
    trace_write(found->reproducer, NULL, stream);
  }
  fclose(stream);
  text[size] = '\0';
  return text;
}

/* The first of mm-fault.rep, mm-fault-2.rep... that is free, or that holds this very text. With
 * --force, any will do that the command has not read. */
static char *reproducer_path(const char *text, bool overwrites, bool *is_written) {
  for (unsigned number = 1;; number++) {
    g_autofree char *path =
        number == 1 ? g_strdup("mm-fault.rep") : g_strdup_printf("mm-fault-%u.rep", number);
    g_autofree char *contents = NULL;
    *is_written = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                  g_file_get_contents(path, &contents, NULL, NULL) && g_str_equal(contents, text);
    if (*is_written || (overwrites && !output_is_input(path)) ||
        !g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
}

static void print_word(const char *word) {
  g_autofree char *quoted = shell_word(word);
  printf(" %s%s", word[0] == '-' ? "./" : "", quoted);
}

static void print_gdb_command(const finding *found, const char *path) {
  const solution *subject = found->mode.subject;
  printf("To stop in gdb just before the fault:\n  snug check --gdb");
  if (found->bits == 32 || found->passes_at_32_bits)
    printf(" --bits %u", found->bits);
  if (subject->settings->rules)
    printf(" --rules %s", subject->settings->rules->name);
  if (found->mode.heap_limit < subject->rules->heap_limit)
    printf(" --heap-limit %" G_GUINT64_FORMAT, found->mode.heap_limit);
  print_word(subject->path);
  print_word(path);
  putchar('\n');
}

void reproducer_save(const finding *found, output *named, unsigned flags) {
  bool suits_driver, is_written = false;
  g_autofree char *text = reproducer_text(found, &suits_driver);
  g_autofree char *path =
      named ? g_strdup(named->name) : reproducer_path(text, flags & OUTPUT_FORCE, &is_written);
  putchar('\n');
  fflush(stdout);
  g_autoptr(output) own = named || is_written ? NULL : output_open(path, flags);
  output *file = named ? named : own;
  if (!is_written && !(file && fputs(text, file->stream) >= 0 && output_commit(file)))
    return;
  printf("The trace is in %s%s.\n", path,
         suits_driver ? ", which your course's driver reads too"
                      : ", in snug's own format, since not every driver can make its calls");
  print_gdb_command(found, path);
}
