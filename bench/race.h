/* Races allocators on one trace, all through the replay loop of snug score. */
#ifndef SNUG_BENCH_RACE_H
#define SNUG_BENCH_RACE_H

#include "trace/allocator.h"

typedef struct racer {
  const char *name;
  const allocator *subject;
  double utilization; /* the peak payload over the memory that it took, or 0 */
} racer;

static inline const lab_rules *race_rules(const trace *source) {
  return source->rules ? source->rules : &rules_table[RULES_CLASSIC];
}

/* Reads the trace that is the program's one argument, and opens memlib for it; or exits. */
trace *race_open(int argc, char **argv);

/* Prints a line for each racer: its name, the operations, its best time in seconds, and its
 * utilization. Tabs stand between them. */
void race_run(const trace *source, const racer *racers, size_t count);

#endif
