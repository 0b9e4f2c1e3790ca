/* The three generations of the malloc lab's driver. Needs only libc. */
#ifndef SNUG_TRACE_RULES_H
#define SNUG_TRACE_RULES_H

#include <stdbool.h>
#include <stddef.h>

/* The modern driver looks up a speed for the processor; this is in the range of its table. */
#define RULES_REFERENCE_KOPS 9000.0

typedef enum rules_generation {
  RULES_CLASSIC,
  RULES_2012,
  RULES_MODERN,
  RULES_COUNT
} rules_generation;

/* Gives no points up to `from`, all of them from `to`, and a share between. */
typedef struct rules_ramp {
  double points, from, to;
  double required; /* below this, some courses give no points of either kind */
} rules_ramp;

/* How the traces' speeds become one throughput. */
typedef enum rules_mean {
  MEAN_OF_TOTALS, /* all ops over all time */
  MEAN_HARMONIC,
  MEAN_GEOMETRIC
} rules_mean;

typedef struct lab_rules {
  rules_generation generation;
  const char *name;
  size_t alignment;
  size_t heap_limit;
  rules_ramp utilization;
  rules_ramp throughput; /* in Kops/s, or in multiples of the reference speed */
  bool by_reference;     /* the throughput ramp is relative to a reference speed */
  double reference_kops; /* that speed, unless the user gives another */
  rules_mean mean;
  bool charges_growth; /* mem_sbrk makes a system call */
  bool weighted;       /* the traces' weights count */
} lab_rules;

extern const lab_rules rules_table[RULES_COUNT];

/* NULL if no generation has that name. */
const lab_rules *rules_named(const char *name);

#endif
