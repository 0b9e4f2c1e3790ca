#include "scenario.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SCENARIOS = 256, SECONDS_TO_HANG = 240 };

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

void fail_at(const char *file, int line, const char *claim) {
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
  _exit(1);
}

void check_at_most(const char *file, int line, const char *claim, size_t value, size_t most) {
  if (value <= most)
    return;
  fprintf(stderr, "%zu is over %zu\n", value, most);
  fail_at(file, line, claim);
}

void skip(const char *reason) {
  fprintf(stderr, "skipped: %s\n", reason);
  _exit(0);
}

bool passes_in_child(void (*run)(size_t), size_t argument) {
  pid_t child = fork();
  if (!child) {
    alarm(SECONDS_TO_HANG);
    run(argument);
    _exit(0);
  }
  int status = 0;
  CHECK(child > 0 && waitpid(child, &status, 0) == child);
  if (WIFSIGNALED(status))
    fprintf(stderr, "killed by signal %d\n", WTERMSIG(status));
  return !status;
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
  size_t ran = 0, failed = 0;
  for (size_t each = 0; each < scenario_count; each++) {
    if (!is_chosen(scenarios[each].name, arguments + 1))
      continue;
    bool passed = passes_in_child(run_scenario, each);
    fprintf(stderr, "%s %s\n", passed ? "ok    " : "FAILED", scenarios[each].name);
    ran++;
    failed += !passed;
  }
  CHECK(ran);
  return failed > 0;
}
