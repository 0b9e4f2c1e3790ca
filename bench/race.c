#include "race.h"

#include "trace/memlib.h"
#include "trace/read.h"
#include "trace/timing.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

/* The racers take turns, so that a slow spell of the machine hits them all. */
enum { TURNS = 5 };

trace *race_open(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  trace *source = argc == 2 ? trace_read(argv[1], &error) : NULL;
  if (!source)
    errx(EXIT_FAILURE, "%s", error ? error->message : "expected one trace");
  if (memlib_open(trace_heap_limit(source, race_rules(source))) != 0)
    err(EXIT_FAILURE, "cannot make a heap");
  return source;
}

void race_run(const trace *source, const racer *racers, size_t count) {
  g_autofree double *best = g_new(double, count);
  for (size_t turn = 0; turn < TURNS; turn++)
    for (size_t each = 0; each < count; each++) {
      double seconds = timing_measure(source, racers[each].subject, TIMING_BUDGET_SECONDS / 2).best;
      if (seconds == 0)
        errx(EXIT_FAILURE, "%s does not start", racers[each].name);
      best[each] = turn ? MIN(best[each], seconds) : seconds;
    }
  for (size_t each = 0; each < count; each++)
    printf("%s\t%zu\t%g\t%f\n", racers[each].name, source->op_count, best[each],
           racers[each].utilization);
}
