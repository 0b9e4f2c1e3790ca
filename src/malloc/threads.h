/* The life of the process and its threads: the start, a thread's arena and cache, and its exit. */
#ifndef SNUG_THREADS_H
#define SNUG_THREADS_H

#include "cache.h"

void thread_advance(void);

/* The thread's cache, or NULL if it has none yet or none any more. Every path that may take a lock
 * calls this first. */
static SNUG_HOT struct cache *thread_cache(void) {
  if (unlikely(own_cache == &no_cache))
    thread_advance();
  return own_cache == &no_cache ? NULL : own_cache;
}

/* Threads without a cache share the first arena. */
static SNUG_HOT struct arena *thread_arena(void) {
  struct cache *cache = thread_cache();
  return cache ? cache->arena : arenas;
}

#endif
