#include "watchdog.h"

#include "library.h"
#include "runner.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum {
  /* Between looks at the solution's progress: less costs more signals, and is below the kernel's
   * own tick. */
  TICK_MS = 4,
  /* The handlers' own stack, on which the unwinder runs after the solution has used up
   * the other. */
  HANDLER_STACK_SIZE = 1 << 17,
};

/* The verdict comes first: unwinding a stack that the solution has smashed may crash. */
static _Noreturn void stop_in_solution(job_verdict verdict, int code) {
  runner_record(verdict);
  runner_outcome->code = (uint32_t)code;
  library_stack(&runner_outcome->stack);
  _exit(0);
}

static void on_fatal_signal(int number, siginfo_t *details, void *context) {
  (void)context;
  runner_outcome->address = (uintptr_t)details->si_addr;
  /* In a sandbox, abort cannot send its signal and gets SIGSYS. */
  stop_in_solution(number == SIGXFSZ ? VERDICT_FLOODED : VERDICT_CRASHED,
                   number == SIGSYS ? SIGABRT : number);
}

static void on_exit_call(int status, void *unused) {
  (void)unused;
  fflush(stdout);
  stop_in_solution(VERDICT_EXITED, status);
}

static volatile sig_atomic_t is_late;

static void on_tick(int number) {
  static uint64_t calls_seen;
  static uint32_t waited_ms;
  waited_ms = runner_outcome->calls == calls_seen ? waited_ms + TICK_MS : 0;
  calls_seen = runner_outcome->calls;
  if (waited_ms >= runner_request.call_timeout_ms)
    stop_in_solution(VERDICT_HUNG, number);
  is_late = runner_request.time_limit_ms &&
            1000 * timing_clock(CLOCK_THREAD_CPUTIME_ID) > runner_request.time_limit_ms;
}

bool watchdog_is_late(void) {
  return is_late;
}

static void set_tick(suseconds_t milliseconds) {
  struct timeval period = {.tv_usec = 1000 * milliseconds};
  setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL);
}

void watchdog_start(void) {
  /* The first call loads the unwinder, which a signal handler must not do. */
  library_stack(&runner_outcome->stack);

  static char stack[HANDLER_STACK_SIZE];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction fatal = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  struct sigaction tick = {.sa_handler = on_tick, .sa_flags = SA_RESTART | SA_ONSTACK};
  sigfillset(&fatal.sa_mask);
  static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGXFSZ, SIGSYS};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaction(numbers[i], &fatal, NULL);
  sigaction(SIGPROF, &tick, NULL);
  on_exit(on_exit_call, NULL);
  set_tick(TICK_MS);
}

void watchdog_allow_long_calls(void) {
  set_tick(0);
}
