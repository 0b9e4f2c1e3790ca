/* Usage: bench_region TRACE. Races the region heap, glibc's malloc and, if it is linked in, TLSF.
 * The utilization is 0 for glibc. */
#include "race.h"
#include "tlsf_adapter.h"

#include "trace/libc_allocator.h"
#include "trace/memlib.h"
#include "trace/read.h"
#include "trace/region_allocator.h"
#include "trace/replay.h"

#include <err.h>
#include <stdlib.h>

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
  g_autoptr(trace) source = race_open(argc, argv);
  const lab_rules *rules = race_rules(source);
  snug_heap_config config = {.alignment = rules->alignment};
  allocator snug = region_allocator(&config);
  racer racers[3] = {{"snug", &snug, utilization(source, &snug, rules->alignment)},
                     {"glibc", &libc_allocator, 0}};
  size_t count = 2;
  if (tlsf_create_with_pool)
    racers[count++] = (racer){"TLSF", &tlsf, utilization(source, &tlsf, TLSF_ALIGNMENT)};
  race_run(source, racers, count);
  return EXIT_SUCCESS;
}
