#include "cleanup.h"

#include "status.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Fixed tables of atomics, which a signal handler may read at any moment. 0 marks a free entry. */
enum { MAX_ENTRIES = 1024 };
static atomic_intptr_t paths[MAX_ENTRIES], processes[MAX_ENTRIES];

static void replace_entry(atomic_intptr_t table[MAX_ENTRIES], intptr_t old, intptr_t new) {
  for (size_t i = 0; i < MAX_ENTRIES; i++)
    if (atomic_compare_exchange_strong(&table[i], &(intptr_t){old}, new))
      return;
}

/* Runs in the handler too, where nftw and GLib, which allocate, must not. */
static void remove_path(const char *path) {
  pid_t child;
  char *arguments[] = {"rm", "-rf", "--", (char *)path, NULL};
  if (unlink(path) != 0 && errno == EISDIR &&
      posix_spawnp(&child, "rm", NULL, NULL, arguments, environ) == 0)
    waitpid(child, NULL, 0);
}

static void clean_up(void) {
  for (size_t i = 0; i < MAX_ENTRIES; i++) {
    pid_t process = (pid_t)processes[i];
    if (process && kill(process, SIGKILL) == 0)
      waitpid(process, NULL, 0);
  }
  for (size_t i = 0; i < MAX_ENTRIES; i++)
    if (paths[i])
      remove_path((const char *)paths[i]);
}

/* GLib reports a failed allocation this way, and would then trap. */
static void on_fatal_error(const char *domain, GLogLevelFlags level, const char *text, void *data) {
  (void)domain, (void)level, (void)data;
  clean_up();
  fprintf(stderr, "%s: error: %s\n", g_get_prgname(), text);
  _exit(STATUS_USAGE);
}

static void on_signal(int number) {
  clean_up();
  const char *line = number == SIGPIPE   ? "snug: stopped: the output pipe was closed\n"
                     : number == SIGXFSZ ? "snug: stopped: a file reached the limit on its size\n"
                                         : "\nsnug: interrupted\n";
  (void)!write(STDERR_FILENO, line, strlen(line));
  /* Dying of the signal, not exiting, is what stops a shell's loop. */
  signal(number, SIG_DFL);
  raise(number);
}

void cleanup_install(void) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ};
  struct sigaction action = {.sa_handler = on_signal}, old;
  sigfillset(&action.sa_mask);
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
    if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
      sigaction(numbers[i], &action, NULL);
  g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_fatal_error, NULL);
}

void cleanup_add_path(const char *path) {
  replace_entry(paths, 0, (intptr_t)path);
}

void cleanup_remove_path(const char *path) {
  remove_path(path);
  replace_entry(paths, (intptr_t)path, 0);
}

void cleanup_add_process(pid_t process) {
  replace_entry(processes, 0, process);
}

void cleanup_forget_process(pid_t process) {
  replace_entry(processes, process, 0);
}
