#include "race.h"

#include "candidate.h"

#include "io/message.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  /* Without --runs, a race goes on for this long. A longer one can tell smaller differences from
   * noise. */
  DEFAULT_SECONDS = 5,
  DEFAULT_MIN_RUNS = 5,
  DEFAULT_MAX_RUNS = 100,
  /* If the first run takes this long, a note says that the command must end by itself. */
  LONG_RUN_SECONDS = 10,
};

typedef struct race {
  race_plan plan;
  int64_t input_offset;
  GPtrArray *candidates;
  measurement first; /* under the C library; every other run should end as it did */
  bool has_begun;
} race;

/* The offset at which each run starts to read standard input. Only a file can be read again, so
 * this is -1 for anything else. */
static int64_t find_input(void) {
  struct stat status = {0};
  fstat(STDIN_FILENO, &status);
  if (S_ISFIFO(status.st_mode))
    note("the command gets no input, since a pipe cannot be replayed; redirect a file with <");
  return S_ISREG(status.st_mode) ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
}

static void on_long_wait(int number) {
  (void)number;
  static const char line[] = "snug compare: still on the first run. The command must end by "
                             "itself; for a server, see 'snug compare --help'\n";
  (void)!write(STDERR_FILENO, line, sizeof line - 1);
}

/* Only the first run shows the command's errors, and warns of a command that does not end or leaves
 * processes behind. */
static bool run_first(measurement_setup setup, measurement *result) {
  setup.shows_errors = true;
  signal(SIGALRM, on_long_wait);
  alarm(LONG_RUN_SECONDS);
  bool has_run = measurement_take(setup, result);
  alarm(0);
  if (has_run && result->left_processes)
    note("the command did not wait for all that it started; such processes are killed, and their "
         "time and memory are not counted");
  return has_run;
}

static bool run_once(race *self, candidate *subject, bool is_timed) {
  measurement_setup setup = {self->plan.arguments, subject->environment,
                             .input_offset = self->input_offset};
  measurement result;
  if (!(self->has_begun ? measurement_take(setup, &result) : run_first(setup, &result)))
    return false;
  if (!self->has_begun)
    self->first = result;
  self->has_begun = true;

  if (!subject->status_differs)
    subject->wait_status = result.wait_status;
  subject->status_differs |= result.wait_status != self->first.wait_status;
  subject->output_differs |= result.output_crc != self->first.output_crc;
  for (metric each = 0; is_timed && each < METRIC_COUNT; each++)
    g_array_append_val(subject->samples[each], result.figures[each]);
  return true;
}

static void show_progress(const race *self, const candidate *subject, int number, bool is_timed) {
  const char *ending = self->has_begun ? "" : "\n"; /* the first run's errors follow */
  if (is_timed && !self->plan.runs)
    progress("run %d of %d or more: %s%s", number, MAX(number, DEFAULT_MIN_RUNS), subject->name,
             ending);
  else
    progress("%s %d of %d: %s%s", is_timed ? "run" : "warm-up", number,
             is_timed ? self->plan.runs : self->plan.warmups, subject->name, ending);
}

/* Runs each candidate once, in a new order, so that none always follows the same other one or
 * meets the same drift of the machine. The race's first run is the C library's. */
static bool run_round(race *self, int number, bool is_timed) {
  g_autoptr(GPtrArray) waiting = g_ptr_array_new();
  g_ptr_array_extend(waiting, self->candidates, NULL, NULL);
  while (waiting->len) {
    int pick = self->has_begun ? g_random_int_range(0, (int)waiting->len) : 0;
    candidate *subject = g_ptr_array_remove_index_fast(waiting, (unsigned)pick);
    show_progress(self, subject, number, is_timed);
    if (!run_once(self, subject, is_timed))
      return false;
  }
  return true;
}

static bool wants_round(race_plan plan, int number, gint64 deadline) {
  if (plan.runs)
    return number <= plan.runs;
  return number <= (g_get_monotonic_time() < deadline ? DEFAULT_MAX_RUNS : DEFAULT_MIN_RUNS);
}

bool race_run(GPtrArray *candidates, race_plan plan) {
  race self = {.plan = plan, .input_offset = find_input(), .candidates = candidates};
  bool is_well = true;
  for (int number = 1; is_well && number <= plan.warmups; number++)
    is_well = run_round(&self, number, false);
  gint64 deadline = g_get_monotonic_time() + DEFAULT_SECONDS * G_TIME_SPAN_SECOND;
  for (int number = 1; is_well && wants_round(plan, number, deadline); number++)
    is_well = run_round(&self, number, true);
  progress_end();
  return is_well;
}
