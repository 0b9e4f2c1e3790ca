#include "debugger.h"

#include "listing.h"
#include "symbols.h"

#include "io/message.h"
#include "lab/solution/verdict.h"

#include <signal.h>

int debugger_start(const finding *found) {
  const trial *failure = found->failure;
  const job_outcome *outcome = &failure->outcome;
  bool is_crash = outcome->verdict == VERDICT_CRASHED;
  job_request request = failure->request;
  request.keeps_output = false;
  request.call_timeout_ms = UINT32_MAX;
  request.pause_access = is_crash ? 0 : outcome->culprit.number;
  request.pause_call = is_crash || request.pause_access ? 0 : outcome->calls;

  g_autoptr(symbols) names = symbols_open(found->mode.subject, failure->request.is_probed);
  g_autofree char *aim =
      request.pause_access
          ? g_strconcat("frame function ", symbols_function(names, outcome->culprit.place), NULL)
          : g_strconcat("tbreak ",
                        outcome->in_checker ? "mm_checkheap"
                                            : listing_function(found->reproducer, outcome->op),
                        NULL);
  /* gdb stops at a crash by itself, before the instruction has any effect. */
  const char *commands[] = {"break runner_pause", "run", is_crash ? NULL : aim,
                            request.pause_call ? "continue" : NULL, NULL};
  g_autofree char *text = verdict_text(failure);
  note("%s", text);
  signal(SIGINT, SIG_IGN); /* Ctrl-C is gdb's now */
  g_autoptr(trial) session = trial_debug(found->mode.subject, found->reproducer, request, commands);
  return trial_never_ran(session) ? fail("%s", session->output) : STATUS_FAULT;
}
