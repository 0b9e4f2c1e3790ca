#include "scenario.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SCENARIOS = 256, SECONDS_TO_HANG = 120, SKIPPED = 77 };

static struct scenario {
  char name[128];
  void (*run)(void);
} scenarios[MAX_SCENARIOS];
static size_t scenario_count;

void scenario_add(const char *file, const char *name, void (*run)(void)) {
  CHECK(scenario_count < MAX_SCENARIOS);
  struct scenario *scenario = &scenarios[scenario_count++];
  const char *base = strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
  snprintf(scenario->name, sizeof scenario->name, "%.*s/%s", (int)strcspn(base, "."), base, name);
  scenario->run = run;
}

void skip(const char *reason) {
  fprintf(stderr, "%s\n", reason);
  _exit(SKIPPED);
}

/* The child's messages go to the descriptor `errors`. */
static int status_in_child(void (*run)(size_t), size_t argument, int errors) {
  pid_t child = fork();
  if (!child) {
    alarm(SECONDS_TO_HANG);
    CHECK(dup2(errors, STDERR_FILENO) >= 0 && !setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
    run(argument);
    _exit(0);
  }
  int status = 0;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  if (WIFSIGNALED(status) && errors == STDERR_FILENO)
    fprintf(stderr, "killed by signal %d\n", WTERMSIG(status));
  return status;
}

bool passes_in_child(void (*run)(size_t), size_t argument) {
  return !status_in_child(run, argument, STDERR_FILENO);
}

bool aborts_in_child(void (*run)(size_t), size_t argument, const char *words) {
  int ends[2];
  char text[1024] = "";
  CHECK(!pipe(ends));
  int status = status_in_child(run, argument, ends[1]);
  CHECK(!close(ends[1]) && read(ends[0], text, sizeof text - 1) >= 0 && !close(ends[0]));
  bool has_aborted = WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT &&
                     !strncmp(text, "snug: ", 6) && strstr(text, words);
  if (!has_aborted)
    fprintf(stderr, "the child ended with status %#x, and said: %s\n", status, text);
  return has_aborted;
}

static void run_scenario(size_t index) {
  scenarios[index].run();
}

static bool is_chosen(const char *name, char **patterns) {
  bool chosen = !*patterns;
  for (; *patterns; patterns++)
    if (!fnmatch(*patterns + (**patterns == '!'), name, 0))
      chosen = **patterns != '!';
  return chosen;
}

/* Writes only to stderr, which has no buffer to allocate. */
int main(int count, char **arguments) {
  (void)count;
  size_t ran = 0, failed = 0, skipped = 0;
  for (size_t each = 0; each < scenario_count; each++) {
    if (!is_chosen(scenarios[each].name, arguments + 1))
      continue;
    int status = status_in_child(run_scenario, each, STDERR_FILENO);
    bool is_skipped = WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED;
    const char *verdict = is_skipped ? "skipped" : status ? "FAILED" : "ok";
    fprintf(stderr, "%-7s %s\n", verdict, scenarios[each].name);
    ran++;
    skipped += is_skipped;
    failed += status && !is_skipped;
  }
  CHECK(ran);
  return failed ? 1 : skipped ? SKIPPED : 0;
}
