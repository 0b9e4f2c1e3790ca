#include "shell.h"

#include <glib.h>
#include <signal.h>
#include <sys/wait.h>

static const char prelude[] = "SOURCE=$1 BUILD=$2 PATH=$2:$PATH; export XDG_CACHE_HOME=$2/cache; "
                              "cd \"$(mktemp -d)\"; trap \"rm -rf '$PWD'\" EXIT; "
                              "set -e -o pipefail; eval \"$3\"";

/* Whoever started the tests may have left these ignored. */
static void restore_signals(void *data) {
  (void)data;
  signal(SIGINT, SIG_DFL);
  signal(SIGPIPE, SIG_DFL);
}

void assert_shell_at(const char *script, int status, const char *out, const char *err,
                     const char *file, int line) {
  /* timeout ends the whole process group, so a script that hangs fails and leaves nothing. */
  const char *arguments[] = {"timeout", "60",       "bash",    "-c",   prelude,
                             "bash",    SOURCE_DIR, BUILD_DIR, script, NULL};
  g_autofree char *got_out = NULL, *got_err = NULL;
  int ending = 0;
  assert_true(g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, restore_signals,
                           NULL, &got_out, &got_err, &ending, NULL));
  int got_status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
  if (got_status == status && g_pattern_match_simple(out, got_out) &&
      g_pattern_match_simple(err, got_err))
    return;
  g_printerr("$ %s\nstatus %d, expected %d\n-- stdout\n%s-- expected\n%s\n-- stderr\n%s"
             "-- expected\n%s\n",
             script, got_status, status, got_out, out, got_err, err);
  _fail(file, line);
}
