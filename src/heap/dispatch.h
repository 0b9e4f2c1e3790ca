/* Which methods serve a heap: those that its configuration names, or else the default's. */
#ifndef SNUG_DISPATCH_H
#define SNUG_DISPATCH_H

#include "default/default.h"

static inline const struct policy *policy_for(const snug_heap_config *config) {
  return config && config->strategy ? config->strategy->policy : &snug_default_policy;
}

static inline const snug_strategy *strategy_for(const snug_heap_config *config) {
  return config && config->strategy ? config->strategy : &snug_default_strategy;
}

#endif
