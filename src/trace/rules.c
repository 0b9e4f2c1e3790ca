#include "rules.h"

#include <string.h>

#define MIB ((size_t)1 << 20)

const lab_rules rules_table[RULES_COUNT] = {
    {.generation = RULES_CLASSIC,
     .name = "classic",
     .alignment = 8,
     .heap_limit = 20 * MIB,
     .utilization = {60, 0, 1},
     .throughput = {40, 0, 600}},
    {.generation = RULES_2012,
     .name = "2012",
     .alignment = 8,
     .heap_limit = 100 * MIB,
     .utilization = {61, 0.60, 0.92},
     .throughput = {39, 3000, 14000},
     .weighted = true},
    {.generation = RULES_MODERN,
     .name = "modern",
     .alignment = 16,
     .heap_limit = 100 * MIB,
     .utilization = {60, 0.55, 0.74},
     .throughput = {40, 0.5, 0.9},
     .by_reference = true,
     .harmonic = true,
     .weighted = true},
};

const lab_rules *rules_named(const char *name) {
  for (size_t i = 0; i < RULES_COUNT; i++)
    if (strcmp(name, rules_table[i].name) == 0)
      return &rules_table[i];
  return NULL;
}
