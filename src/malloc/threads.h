/* The life of the process and its threads: start, a thread's cache and arena,
 * its exit, and fork. */
#ifndef SNUG_THREADS_H
#define SNUG_THREADS_H

#include "budget.h"
#include "cache.h"

#pragma GCC visibility push(hidden)

/* Guards the list of caches. Locks are taken in this order: this one, the
 * arenas' by index, direct_lock; and only for a fork is more than one held. */
extern struct lock threads_lock;

/* Every slow path calls one of these before anything else. */
void process_start(void);
void thread_advance(void);

/* The thread's cache, or NULL if it has none yet or none any more. */
static SNUG_HOT struct cache *thread_cache(void) {
  if (unlikely(own_cache == &no_cache))
    thread_advance();
  return own_cache == &no_cache ? NULL : own_cache;
}

extern THREAD_LOCAL unsigned own_arena;

static SNUG_HOT struct arena *thread_arena(void) {
  return &arenas[own_arena];
}

extern _Atomic size_t cache_total;

/* A cache's limits hold for this many threads; more share the same total. */
enum { FULL_CACHES = 6 };

static SNUG_HOT size_t thread_share(size_t limit) {
  size_t caches = relaxed_load(&cache_total);
  return caches <= FULL_CACHES ? limit : limit * FULL_CACHES / caches;
}

/* How far a cache may grow now. Threads that sleep keep the larger shares that they had when there
 * were fewer, so once the caches are full together, one gets only a part of its own. */
enum { CROWDED_PART = 8 };

static SNUG_HOT size_t thread_growth(size_t limit) {
  return thread_share(limit) / (budget_caches_are_full() ? CROWDED_PART : 1);
}

/* Memory for the caches themselves, which the statistics do not count as live. */
void *threads_alloc(size_t bytes);
void threads_free(void *pointer);

/* Gives back all that this thread may: its cache, the inboxes, every idle page and every
 * top. Says how many bytes of pages went. */
size_t threads_trim(void);

bool threads_have_cached(const void *block);

struct cached_totals {
  size_t slots[CLASSES], medium_bytes, own_bytes;
};

void threads_count(struct cached_totals *totals);

#pragma GCC visibility pop

#endif
