#include "supervise.h"

#include "io/message.h"

#include <signal.h>
#include <sys/wait.h>

/* How long snug sleeps once it has caught up with the program. A longer sleep wakes it less often,
 * and leaves more work for the end. */
enum { IDLE_NANOSECONDS = 5 * 1000 * 1000 };

static void restore_signals(void *mask) {
  sigprocmask(SIG_SETMASK, mask, NULL);
}

/* Returns 0, having said why, if the program cannot be run. */
static pid_t spawn(const char *program, char **arguments, char **environment, sigset_t *mask) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_strv_builder_add(builder, program);
  g_strv_builder_addv(builder, (const char **)arguments);
  g_auto(GStrv) argv = g_strv_builder_end(builder);
  g_autoptr(GError) error = NULL;
  GPid child = 0;
  if (!g_spawn_async(NULL, argv, environment,
                     G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD |
                         G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                     restore_signals, mask, &child, &error))
    fail("%s", error->message);
  return child;
}

/* A signal that would end snug is for the program, whose results are still to be written. The
 * terminal sends its own to both; any other is passed on. */
static int wait_for(pid_t child, background_work *work, void *context, const sigset_t *signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    struct timespec pause = {0, work && work(context, child) ? 0 : IDLE_NANOSECONDS};
    siginfo_t info;
    if (sigtimedwait(signals, &info, work ? &pause : NULL) > 0 && info.si_signo != SIGCHLD &&
        info.si_code != SI_KERNEL)
      kill(child, info.si_signo);
  }
  while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
    continue;
  return status;
}

ending supervise(const char *program, char **arguments, char **environment, background_work *work,
                 void *context) {
  static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
  sigset_t signals, old_mask;
  sigemptyset(&signals);
  for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
    sigaddset(&signals, numbers[i]);
  signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to wait for */
  sigprocmask(SIG_BLOCK, &signals, &old_mask);
  pid_t child = spawn(program, arguments, environment, &old_mask);
  int status = child ? wait_for(child, work, context, &signals) : 0;
  restore_signals(&old_mask);

  if (WIFSIGNALED(status))
    note("%s ended by signal %d (%s)", arguments[0], WTERMSIG(status), strsignal(WTERMSIG(status)));
  return (ending){child, WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status)};
}
