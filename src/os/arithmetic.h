/* Arithmetic on sizes and counters, for all code that manages the system's pages. */
#ifndef SNUG_OS_ARITHMETIC_H
#define SNUG_OS_ARITHMETIC_H

#include "../heap/compiler.h"

#include <stdatomic.h>

/* For values that order nothing else: counters, and fields with one writer. */
#define relaxed_load(object) atomic_load_explicit(object, memory_order_relaxed)
#define relaxed_store(object, value) atomic_store_explicit(object, value, memory_order_relaxed)
#define relaxed_add(object, value) atomic_fetch_add_explicit(object, value, memory_order_relaxed)

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static inline size_t round_down(size_t value, size_t power_of_two) {
  return value & ~(power_of_two - 1);
}

static inline size_t round_up(size_t value, size_t power_of_two) {
  return round_down(value + power_of_two - 1, power_of_two);
}

static inline size_t at_most(size_t value, size_t most) {
  return value < most ? value : most;
}

static inline size_t at_least(size_t value, size_t least) {
  return value > least ? value : least;
}

/* A difference that stops at 0. */
static inline size_t excess(size_t value, size_t over) {
  return value - at_most(over, value);
}

#endif
