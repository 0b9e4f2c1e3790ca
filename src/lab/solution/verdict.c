#include "verdict.h"

#include "child.h"
#include "io/message.h"
#include "trace/fault.h"

#include <signal.h>

int verdict_report_not_run(const trial *run, const solution *subject) {
  if (run->outcome.verdict == VERDICT_NO_RUNNER)
    return fail("%s", run->output);
  note("%s does not build as a %s solution:\n%s", subject->path, subject->generation->name,
       run->output);
  return STATUS_FAULT;
}

/* The compiler's first error, or else its first line. */
static char *first_error(const char *messages) {
  g_auto(GStrv) lines = g_strsplit(messages, "\n", -1);
  for (char **line = lines; *line; line++)
    if (strstr(*line, "error"))
      return g_strconcat("it does not build: ", *line, NULL);
  return g_strconcat("it does not build: ", lines[0], NULL);
}

static char *describe_abort(const trial *run) {
  const char *failure = g_strrstr(run->output, "Assertion `");
  if (!failure)
    return g_strdup("it called abort");
  failure += strlen("Assertion ");
  return g_strdup_printf("the assertion %.*s", (int)strcspn(failure, "\n"), failure);
}

char *verdict_cause(const trial *run) {
  const job_outcome *outcome = &run->outcome;
  switch ((job_verdict)outcome->verdict) {
  case VERDICT_NO_RUNNER:
    return g_strdup(run->output);
  case VERDICT_NOT_LOADED:
    return first_error(run->output);
  case VERDICT_BAD_BLOCK:
    return run->source->op_count ? fault_cause(run->source, &outcome->fault)
                                 : g_strdup("mm_init failed");
  case VERDICT_CRASHED:
    return outcome->code == SIGABRT
               ? describe_abort(run)
               : g_strdup_printf("it crashed (%s)", g_strsignal((int)outcome->code));
  case VERDICT_EXITED:
    return g_strdup_printf("it called exit(%d)", (int)outcome->code);
  case VERDICT_HUNG:
    return g_strdup("it is in an endless loop");
  case VERDICT_TIMED_OUT:
    return g_strdup_printf("it was stopped after %u s on this trace (--timeout allows more)",
                           outcome->code);
  case VERDICT_FLOODED:
    return g_strdup_printf("it flooded its output with over %d MiB", CHILD_OUTPUT_LIMIT_MIB);
  case VERDICT_STRAY_WRITE:
    return g_strdup(outcome->culprit.offset < 0 ? "it wrote below the start of the heap"
                                                : "it wrote past the end of the heap");
  case VERDICT_OVERREAD:
    return g_strdup("realloc read past the end of the old block");
  case VERDICT_UNWRITTEN_READ:
    return g_strdup("it read heap memory that it never wrote, and the value changes the result");
  case VERDICT_COMPLAINT:
    return g_strdup("its own mm_checkheap complained");
  default:
    return g_strdup("no fault");
  }
}

char *verdict_text(const trial *run) {
  const job_outcome *outcome = &run->outcome;
  g_autofree char *cause = verdict_cause(run);
  if (trial_never_ran(run))
    return g_steal_pointer(&cause);
  if (outcome->round > run->request.rounds)
    return g_strdup_printf("%s: in a timed run, %s", run->source->path, cause);
  const char *when = outcome->round > 1 ? "when the trace ran a second time, " : "";
  if (outcome->op == JOB_INIT)
    return g_strdup_printf("%s: mm_init: %s%s", run->source->path, when, cause);
  g_autofree char *place = fault_place(run->source, run->step_count);
  return g_strdup_printf("%s: %s%s", place, when, cause);
}
