/* Usage: bench_region TRACE. Races the region heap, glibc's malloc and, if it is linked in, TLSF,
 * all through the replay loop of snug score. Prints a line for each: its name, the operations, the
 * best time in seconds, and the utilization, which is 0 for glibc. */
#include "tlsf_adapter.h"

#include "trace/libc_allocator.h"
#include "trace/memlib.h"
#include "trace/read.h"
#include "trace/region_allocator.h"
#include "trace/replay.h"
#include "trace/timing.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The racers take turns, so that a slow spell of the machine hits them all. */
enum { TURNS = 5 };

typedef struct racer {
  const char *name;
  const allocator *subject;
  double utilization, seconds;
} racer;

/* Verifies the allocator. TLSF is charged only up to the last byte that it hands out, as if it had
 * grown by exactly what was missing. */
static double utilization(const trace *source, const allocator *subject, size_t alignment) {
  replay run;
  size_t reach = 1;
  if (replay_begin(&run, source, subject, alignment))
    while (replay_step(&run)) {
      const replay_block *block = &run.blocks[source->ops[run.next_op - 1].slot];
      if (block->pointer)
        reach = MAX(reach, (size_t)(block->pointer + block->size - (unsigned char *)mem_heap_lo()));
    }
  replay_end(&run);
  if (run.fault.kind != REPLAY_OK)
    errx(EXIT_FAILURE, "%s fails %s at operation %u", subject == &tlsf ? "TLSF" : "snug",
         source->path, run.fault.op);
  return (double)source->peak_bytes / (double)(subject == &tlsf ? reach : mem_heapsize());
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  g_autoptr(trace) source = argc == 2 ? trace_read(argv[1], &error) : NULL;
  if (!source)
    errx(EXIT_FAILURE, "%s", error ? error->message : "expected one trace");
  const lab_rules *rules = source->rules ? source->rules : &rules_table[RULES_CLASSIC];
  if (memlib_open(trace_heap_limit(source, rules)) != 0)
    err(EXIT_FAILURE, "cannot make a heap");

  snug_heap_config config = {.alignment = rules->alignment};
  allocator snug = region_allocator(&config);
  racer racers[3] = {{"snug", &snug, utilization(source, &snug, rules->alignment), INFINITY},
                     {"glibc", &libc_allocator, 0, INFINITY}};
  size_t count = 2;
  if (tlsf_create_with_pool)
    racers[count++] = (racer){"TLSF", &tlsf, utilization(source, &tlsf, TLSF_ALIGNMENT), INFINITY};

  for (size_t turn = 0; turn < TURNS * count; turn++) {
    racer *each = &racers[turn % count];
    double seconds = timing_measure(source, each->subject, TIMING_BUDGET_SECONDS / 2).best;
    each->seconds = MIN(each->seconds, seconds);
  }
  for (const racer *each = racers; each < racers + count; each++)
    printf("%s %zu %g %f\n", each->name, source->op_count, each->seconds, each->utilization);
  return EXIT_SUCCESS;
}
