#include "budget.h"

#include "arena.h"

/* Idle pages are kept up to a constant and a share of the memory in use: fewer
 * system calls and faults, for a larger process. The threads' caches come out of
 * the constant, all but a remainder. */
#define KEEP_BASE (24 * MIB)
#define KEEP_LEAST (4 * MIB)
enum {
  KEEP_EIGHTHS = 4,
  /* The share in a process that soon needed again what it gave back, as one with a
   * garbage collector does. */
  SWINGING_EIGHTHS = 7
};

/* A purge goes this much further than it must, so that the next is not at once. */
#define PURGE_STEP (2 * MIB)

/* Before the process grows past its peak, pages that lie idle go back, down to
 * this much: they are in holes that were of no use to the request. */
#define PEAK_KEEP (256 * KIB)

/* Purged pages may be wanted again, and a fault costs about a third of a nanosecond a
 * byte. Allowing so much time for each byte, and for the purge's own time, holds the cost
 * near 2%. Unspent time is saved, from the start of the process and up to a limit. */
enum { NS_PER_BYTE = 16, PEAK_NS_PER_NS = 50, PEAK_SAVED_NS = 250000000 };

/* With more than this and a share of the memory in use idle, they go back whatever it costs. */
#define URGENT_BASE (8 * MIB)
enum { URGENT_SHARE = 4 };

struct budget budget;

void budget_add(size_t used, size_t idle) {
  size_t total = relaxed_add(&budget.used, used) + used;
  relaxed_add(&budget.idle, idle);
  if ((ptrdiff_t)used > 0)
    relaxed_add(&budget.taken, used);
  if (total > relaxed_load(&budget.peak))
    relaxed_store(&budget.peak, total);
}

size_t budget_keep(void) {
  size_t caches = at_most(relaxed_load(&budget.cache_room), KEEP_BASE - KEEP_LEAST);
  bool swings = relaxed_load(&budget.swings_until) > relaxed_load(&budget.purged_at);
  return KEEP_BASE - caches +
         relaxed_load(&budget.used) / 8 * (swings ? SWINGING_EIGHTHS : KEEP_EIGHTHS);
}

bool budget_caches_are_full(void) {
  return relaxed_load(&budget.cache_room) >= KEEP_BASE - KEEP_LEAST;
}

bool budget_could_keep_all(void) {
  return relaxed_load(&budget.used) + relaxed_load(&budget.idle) <= KEEP_BASE;
}

static void purge_for_peak(size_t bytes, bool is_urgent) {
  uint64_t now = os_nanoseconds(), paid = relaxed_load(&budget.paid_until);
  /* Holes that are too small, or locked, are not tried again and again for nothing. */
  if (paid > now && (!is_urgent || relaxed_load(&budget.peak_purge_failed)))
    return;
  size_t purged = arenas_purge(bytes, PURGE_HOLES).returned;
  relaxed_store(&budget.peak_purge_failed, purged < bytes / 2);
  if (paid <= now)
    relaxed_store(&budget.paid_until, now - at_most(now - paid, PEAK_SAVED_NS) +
                                          purged * NS_PER_BYTE +
                                          (os_nanoseconds() - now) * PEAK_NS_PER_NS);
}

/* What the process has regained since the last purge shows how much of it was in vain. Frees
 * alone can seem to gain, as they complete idle pages, so the memory in use must have grown too. */
static void note_purge(size_t held) {
  size_t given = relaxed_load(&budget.given_back);
  size_t gained = held - at_most(held, relaxed_load(&budget.held_after_purge));
  size_t regained = at_most(at_most(gained, given),
                            atomic_exchange_explicit(&budget.taken, 0, memory_order_relaxed));
  uint64_t until = relaxed_load(&budget.purged_at) + regained * NS_PER_BYTE;
  relaxed_store(&budget.given_back, given - regained);
  relaxed_store(&budget.swings_until, at_least(until, relaxed_load(&budget.swings_until)));
  relaxed_store(&budget.purged_at, os_nanoseconds());
}

static void purge_excess(size_t used, size_t idle, size_t stuck) {
  note_purge(used + idle);
  size_t keep = budget_keep() + stuck, bytes = idle > keep ? idle - keep + PURGE_STEP : 0;
  struct purged purged = bytes ? arenas_purge(bytes, PURGE_ANY) : (struct purged){0, 0};
  /* A purge also falls short when another thread's came first. */
  if (purged.returned < bytes / 2)
    relaxed_store(&budget.stuck, purged.refused);
  relaxed_add(&budget.given_back, purged.returned);
  relaxed_store(&budget.held_after_purge, used + idle - at_most(purged.returned, idle));
}

void budget_enforce(void) {
  size_t used = relaxed_load(&budget.used), idle = relaxed_load(&budget.idle);
  size_t stuck = relaxed_load(&budget.stuck), peak = relaxed_load(&budget.peak_with_idle);
  if (idle < stuck)
    relaxed_store(&budget.stuck, stuck = idle);

  if (idle > budget_keep() + stuck) {
    purge_excess(used, idle, stuck);
  } else if (used + idle > peak + PEAK_KEEP / 2) {
    if (!peak) /* the first call */
      relaxed_store(&budget.paid_until, os_nanoseconds());
    if (idle > PEAK_KEEP + stuck)
      purge_for_peak(used + idle - peak, idle > URGENT_BASE + used / URGENT_SHARE);
    relaxed_store(&budget.peak_with_idle, at_least(peak, used + relaxed_load(&budget.idle)));
  }
}
