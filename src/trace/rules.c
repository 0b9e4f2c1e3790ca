#include "rules.h"

#include <string.h>

#define MIB ((size_t)1 << 20)

const lab_rules rules_table[RULES_COUNT] = {
    {.generation = RULES_CLASSIC,
     .name = "classic",
     .alignment = 8,
     .heap_limit = 20 * MIB,
     .utilization = {.points = 60, .from = 0, .to = 1},
     .throughput = {.points = 40, .from = 0, .to = 600}},
    {.generation = RULES_2012,
     .name = "2012",
     .alignment = 8,
     .heap_limit = 100 * MIB,
     .utilization = {.points = 61, .from = 0.60, .to = 0.92},
     .throughput = {.points = 39, .from = 3000, .to = 14000},
     .charges_growth = true,
     .weighted = true},
    {.generation = RULES_MODERN,
     .name = "modern",
     .alignment = 16,
     .heap_limit = 100 * MIB,
     .utilization = {.points = 60, .from = 0.55, .to = 0.74},
     .throughput = {.points = 40, .from = 0.5, .to = 0.9},
     .by_reference = true,
     .reference_kops = RULES_REFERENCE_KOPS,
     .mean = MEAN_HARMONIC,
     .charges_growth = true,
     .weighted = true},
};

const lab_rules *rules_named(const char *name) {
  for (size_t i = 0; i < RULES_COUNT; i++)
    if (strcmp(name, rules_table[i].name) == 0)
      return &rules_table[i];
  return NULL;
}
