#include "child.h"

#include "io/cleanup.h"
#include "io/text.h"
#include "lab/runner/job.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Address space for a compiler or a runner: less refuses a large but honest one. */
#define BASE_MEMORY ((uint64_t)2 << 30)

/* Of a child's output, how much is kept to show. */
enum { KEPT_BYTES = 2000 };

static struct rlimit at_most(uint64_t limit) {
  return (struct rlimit){limit, limit};
}

static void limit_child(void *data) {
  const child_request *request = data;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (request->interactive)
    return;
  setpgid(0, 0);
  struct rlimit memory = at_most(BASE_MEMORY + request->extra_memory), core = at_most(0);
  struct rlimit file = at_most((uint64_t)CHILD_OUTPUT_LIMIT_MIB << 20);
  setrlimit(RLIMIT_AS, &memory);
  setrlimit(RLIMIT_FSIZE, &file);
  setrlimit(RLIMIT_CORE, &core);
  alarm(request->seconds);
  if (request->box && !sandbox_enter(request->box))
    _exit(CHILD_NOT_CONFINED);
}

/* Whole lines, unless one is longer than all that is kept. */
static char *read_output(int file, gboolean from_start) {
  char text[KEPT_BYTES];
  off_t skipped = MAX(lseek(file, 0, SEEK_END) - KEPT_BYTES, 0);
  ssize_t count = pread(file, text, sizeof text, from_start ? 0 : skipped);
  const char *start = text, *end = text + MAX(count, 0);
  const char *cut = (from_start ? memrchr : memchr)(text, '\n', (size_t)(end - start));
  if (skipped && cut && from_start)
    end = cut;
  else if (skipped && cut)
    start = cut + 1;
  return g_strchomp(text_printable(start, (size_t)(end - start)));
}

/* For a child that blocks or cancels its alarm. False if it is still running a second after. */
static bool ends_in_time(pid_t child, unsigned seconds) {
  struct pollfd end = {.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN};
  if (end.fd < 0)
    return true;
  bool has_ended = poll(&end, 1, seconds ? (int)(seconds + 1) * 1000 : -1) != 0;
  close(end.fd);
  return has_ended;
}

/* Ends whatever the child left running, before its id can be given to another process. */
static int wait_for_group(pid_t child, unsigned seconds) {
  cleanup_add_process(-child);
  bool is_late = !ends_in_time(child, seconds);
  if (is_late)
    kill(child, SIGKILL);
  siginfo_t details;
  while (waitid(P_PID, (id_t)child, &details, WEXITED | WNOWAIT) != 0 && errno == EINTR)
    continue;
  kill(-child, SIGKILL);
  cleanup_forget_process(-child);
  int status = -1;
  waitpid(child, &status, 0);
  return is_late ? W_EXITCODE(0, SIGALRM) : status;
}

/* A confined child is not shown the teacher's variables, which may hold secrets. */
static GStrv environment_for(const child_request *request) {
  GStrv environment =
      request->box ? g_environ_setenv(NULL, "CCACHE_DISABLE", "1", TRUE) : g_get_environ();
  if (g_getenv("PATH"))
    environment = g_environ_setenv(environment, "PATH", g_getenv("PATH"), TRUE);
  return g_environ_setenv(environment, "TMPDIR", request->folder, TRUE);
}

static pid_t start(child_request *request, int output, GError **error) {
  g_auto(GStrv) environment = environment_for(request);
  GSpawnFlags flags = G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                      (request->interactive ? G_SPAWN_CHILD_INHERITS_STDIN : 0);
  GPid child = 0;
  /* A runner works in that folder, so that files which the solution writes go with it. */
  g_spawn_async_with_pipes_and_fds(request->job ? request->folder : NULL, request->arguments,
                                   (const char *const *)environment, flags, limit_child, request,
                                   -1, output, output, &request->job, (int[]){JOB_DESCRIPTOR},
                                   request->job != 0, &child, NULL, NULL, NULL, error);
  return child;
}

int child_run(child_request request, char **output) {
  g_autoptr(GError) error = NULL;
  int file = request.interactive ? -1 : memfd_create("output", MFD_CLOEXEC);
  pid_t child = start(&request, file, &error);
  int status = child ? wait_for_group(child, request.interactive ? 0 : request.seconds) : -1;
  *output = child ? read_output(file, request.keeps_start) : g_strdup(error->message);
  if (file >= 0)
    close(file);
  return status;
}
