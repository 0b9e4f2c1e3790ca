/* The entries of a thread's stacks that hold no block; see sampler.h. */
#ifndef SNUG_SAMPLER_HOLES_H
#define SNUG_SAMPLER_HOLES_H

#include "../settings.h"

static SNUG_HOT bool sampler_is_on(void) {
  return unlikely(relaxed_load(&settings.sample_rate));
}

/* Only NULL has its top bit set after a decrement. With no branch, compilers vectorize the loop. */
static inline bool holes_exist(void *const *entries, size_t count) {
  uintptr_t bits = 0;
  for (size_t each = 0; each < count; each++)
    bits |= (uintptr_t)entries[each] - 1;
  return bits > INTPTR_MAX;
}

/* Gathers the blocks at the front, and gives how many there are. */
static inline size_t holes_drop(void **entries, size_t count) {
  if (!sampler_is_on() || !holes_exist(entries, count))
    return count;
  size_t blocks = 0;
  for (size_t each = 0; each < count; each++)
    if (entries[each])
      entries[blocks++] = entries[each];
  return blocks;
}

/* Counts the blocks, also in another thread's stack. */
static inline size_t holes_excluded(void **entries, size_t count) {
  size_t blocks = count;
  for (size_t each = 0; sampler_is_on() && each < count; each++)
    blocks -= !__atomic_load_n(&entries[each], __ATOMIC_RELAXED);
  return blocks;
}

#endif
