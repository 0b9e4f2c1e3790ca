/* Which methods serve a heap: those that its configuration names, or else the default's. */
#ifndef SNUG_DISPATCH_H
#define SNUG_DISPATCH_H

#include "default/default.h"

static inline const struct policy *policy_for(const snug_heap_config *config) {
  return config && config->strategy ? config->strategy->policy : &snug_default_policy;
}

/* The alignment of a heap's blocks, less one. */
static inline uint32_t mask_for(const snug_heap_config *config) {
  return alignment_mask(config ? config->alignment : 0) | (policy_for(config)->least_alignment - 1);
}

/* A configuration that names the segment's strategy. The stored one is read only where it has to
 * be, since it may be another process's. */
static SNUG_TINY const snug_heap_config *strategy_config(const struct segment *segment) {
  const snug_heap *heap = heap_of(segment);
  return SNUG_HOSTED && !(heap->settings & CLASSIC_STRATEGY) ? NULL : heap->config;
}

static SNUG_TINY const struct policy *segment_policy(const struct segment *segment) {
  return policy_for(strategy_config(segment));
}

static inline const snug_strategy *segment_strategy(const struct segment *segment) {
  const snug_heap_config *config = strategy_config(segment);
  return config && config->strategy ? config->strategy : &snug_default_strategy;
}

#endif
