/* Finds the subcommand, parses its options and runs it. */
#include "command.h"
#include "options/attached.h"

#include "io/cleanup.h"
#include "io/message.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command *const commands[] = {
    &score_command,   &check_command,   &grade_command, &gen_command, &record_command,
    &view_command,    &convert_command, &size_command,  &run_command, &compare_command,
    &profile_command, &inspect_command, NULL,
};

static void print_overview(FILE *stream) {
  fputs("snug scores, checks, records, draws and compares memory allocators.\n\n"
        "Usage:\n  snug COMMAND [OPTION]... [OPERAND]...\n\nCommands:\n",
        stream);
  for (const command *const *each = commands; *each; each++)
    fprintf(stream, "  %-9s %s\n", (*each)->name, (*each)->summary);
  fputs("\n'snug COMMAND --help' gives a command's options and examples, and 'snug --version' the\n"
        "version. The exit status is 0 if all is well, 1 if the allocator under test is at fault,\n"
        "and 2 for bad usage or input.\n",
        stream);
}

static GOptionContext *new_option_context(const command *chosen) {
  GOptionContext *context = g_option_context_new(chosen->operands);
  g_autofree char *summary = g_strconcat(chosen->summary, ".", NULL);
  g_option_context_set_summary(context, summary);
  g_option_context_set_description(context, chosen->details);
  g_option_context_set_strict_posix(context, chosen->takes_program);
  for (size_t i = 0; i < MAX_OPTION_LISTS && chosen->options[i]; i++)
    g_option_context_add_main_entries(context, chosen->options[i], NULL);
  return context;
}

/* GLib leaves the "--" in place if an operand after it starts with a dash. */
static void remove_separator(char **operands, bool only_first) {
  for (; *operands; operands++) {
    if (strcmp(*operands, "--") == 0) {
      g_free(*operands);
      memmove(operands, operands + 1, (g_strv_length(operands + 1) + 1) * sizeof *operands);
      return;
    }
    if (only_first)
      return;
  }
}

static int invoke(const command *chosen, char **given) {
  g_autofree char *name = g_strconcat("snug ", chosen->name, NULL);
  g_set_prgname(name);
  g_autoptr(GOptionContext) context = new_option_context(chosen);
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) words = detach_values(chosen, given);
  if (!g_option_context_parse_strv(context, &words, &error))
    return fail_usage("%s", error->message);

  char **operands = words + 1;
  remove_separator(operands, chosen->takes_program);
  unsigned count = g_strv_length(operands);
  if (count < chosen->min_operands)
    return fail_usage("expected %s", chosen->operands);
  if (chosen->max_operands && count > chosen->max_operands)
    return fail_usage("unexpected operand '%s'", operands[chosen->max_operands]);
  return chosen->run(operands);
}

static int dispatch(int argc, char **argv) {
  if (argc < 2) {
    print_overview(stderr);
    return STATUS_USAGE;
  }
  if (strcmp(argv[1], "--version") == 0) {
    puts("snug " SNUG_VERSION);
    return STATUS_OK;
  }
  bool wants_help = g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, argv[1]);
  if (wants_help && argc == 2) {
    print_overview(stdout);
    return STATUS_OK;
  }
  const char *name = argv[wants_help ? 2 : 1];
  for (const command *const *each = commands; *each; each++)
    if (strcmp(name, (*each)->name) == 0)
      return wants_help ? invoke(*each, (char *[]){argv[2], "--help", NULL})
                        : invoke(*each, argv + 1);
  return fail_usage("unknown command '%s'", name);
}

/* Runs at exit, since GLib exits by itself after --help. */
static void check_output(void) {
  if (fflush(stdout) != 0 || ferror(stdout))
    _Exit(fail("cannot write the output: %s", g_strerror(errno)));
}

int main(int argc, char **argv) {
  /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
  setlocale(LC_CTYPE, "C.UTF-8");
  g_set_prgname("snug");
  cleanup_install();
  atexit(check_output);
  return dispatch(argc, argv);
}
