#include "measurement.h"

#include "io/cleanup.h"
#include "io/message.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

/* A session of its own lets one signal end all that the command started, and makes a prompt on
 * /dev/tty fail instead of wait. */
static void detach(void *signal_mask) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, signal_mask, NULL);
}

/* Linux starts a child's peak RSS at that of the memory that exec replaces. After vfork that is
 * this process's own peak. A set-up function makes GLib fork instead, and the copy counts only the
 * pages that this process has written and still holds, of which malloc_trim leaves few. */
static bool start(measurement_setup setup, GPid *child, int *output) {
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                      (setup.shows_errors ? 0 : G_SPAWN_STDERR_TO_DEV_NULL);
  if (setup.input_offset >= 0 && lseek(STDIN_FILENO, setup.input_offset, SEEK_SET) >= 0)
    flags |= G_SPAWN_CHILD_INHERITS_STDIN;
  malloc_trim(0);

  /* Ctrl-C must wait until the child is registered, or its own children would be missed. */
  sigset_t all, usual;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &usual);
  g_autoptr(GError) error = NULL;
  if (g_spawn_async_with_pipes(NULL, setup.arguments, setup.environment, flags, detach, &usual,
                               child, NULL, output, NULL, &error))
    cleanup_add_process(-*child);
  sigprocmask(SIG_SETMASK, &usual, NULL);
  if (error)
    fail("%s", error->message);
  return !error;
}

static uint32_t drain(int output) {
  unsigned char buffer[1 << 16];
  uLong crc = 0;
  for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(output, buffer, sizeof buffer))) > 0;)
    crc = crc32(crc, buffer, (uInt)count);
  close(output);
  return (uint32_t)crc;
}

static double seconds(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / G_USEC_PER_SEC;
}

bool measurement_take(measurement_setup setup, measurement *result) {
  signal(SIGCHLD, SIG_DFL); /* if inherited as ignored, it would leave nothing to wait for */
  gint64 started = g_get_monotonic_time();
  GPid child;
  int output;
  if (!start(setup, &child, &output))
    return false;
  result->output_crc = drain(output);
  struct rusage usage = {0};
  TEMP_FAILURE_RETRY(wait4(child, &result->wait_status, 0, &usage));
  result->figures[WALL_SECONDS] = (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC;
  result->figures[CPU_SECONDS] = seconds(usage.ru_utime) + seconds(usage.ru_stime);
  result->figures[PEAK_RSS_BYTES] = (double)usage.ru_maxrss * 1024;
  result->left_processes = kill(-child, SIGKILL) == 0;
  cleanup_forget_process(-child);
  return true;
}
