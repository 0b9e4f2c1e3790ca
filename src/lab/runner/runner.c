#include "runner.h"

#include "trace/memlib.h"

#include <stdio.h>

job_request runner_request;
job_outcome *runner_outcome;

void runner_record(job_verdict verdict) {
  runner_outcome->verdict = verdict;
  runner_outcome->heap_size = mem_heapsize();
  runner_outcome->processor_seconds = timing_clock(CLOCK_THREAD_CPUTIME_ID);
  runner_outcome->has_run_out = memlib_refused() > 0;
}

void runner_finish(job_verdict verdict) {
  runner_record(verdict);
  fflush(stdout);
  _exit(0);
}

void runner_fail(job_verdict verdict, const char *message) {
  snprintf(runner_outcome->message, sizeof runner_outcome->message, "%s", message);
  runner_finish(verdict);
}

__attribute__((noinline)) void runner_pause(void) {
  __asm__ volatile("");
}
