/* The totals over all arenas and direct blocks, and the two rules on them: how
 * much may be in use, and how much may be kept idle. */
#ifndef SNUG_BUDGET_H
#define SNUG_BUDGET_H

#include "settings.h"

#pragma GCC visibility push(hidden)

/* These only steer, and guard no other memory, so all accesses are relaxed. */
struct budget {
  _Alignas(128) _Atomic size_t used;
  _Atomic size_t idle;
  _Atomic size_t peak; /* of `used` */
  _Atomic size_t peak_with_idle;
  _Atomic uint64_t paid_until; /* no purge for the sake of the peak before this time */
  _Atomic bool peak_purge_failed;
  /* The last time that too much was idle, and what was used or idle after it. */
  _Atomic uint64_t purged_at;
  _Atomic size_t held_after_purge;
  _Atomic size_t taken;          /* all rises of `used` since then */
  _Atomic size_t given_back;     /* by all such purges, and not regained */
  _Atomic uint64_t swings_until; /* a purge before this time keeps the larger share */
  _Atomic size_t stuck;          /* idle bytes that the kernel would not take, being locked */
  /* About the most that the threads' caches could hold as they are. It changes seldom. */
  _Alignas(128) _Atomic size_t cache_room;
};

extern struct budget budget;

static SNUG_HOT bool budget_is_limited(void) {
  return unlikely(relaxed_load(&settings.limit));
}

static SNUG_HOT bool budget_allows(size_t more) {
  return !budget_is_limited() || relaxed_load(&budget.used) + more <= relaxed_load(&settings.limit);
}

/* A decrease is given as its wrapped negative. */
void budget_add(size_t used, size_t idle);

/* The most idle bytes that may be kept now. */
size_t budget_keep(void);

/* Whether the threads' caches have taken all that they may of the allowance. */
bool budget_caches_are_full(void);

/* Whether the heap is so small that all of it may be kept. */
bool budget_could_keep_all(void);

/* Purges if too many bytes are idle. No lock may be held. */
void budget_enforce(void);

#pragma GCC visibility pop

#endif
