#include "budget.h"

#include "arena.h"

/* Idle pages are kept up to a constant and a share of the memory in use: fewer
 * system calls and faults, for a larger process. The threads' caches come out of
 * the constant, all but a remainder. */
#define KEEP_BASE (24 * MIB)
#define KEEP_LEAST (4 * MIB)
enum { KEEP_SHARE = 2 };

/* A purge goes this much further than it must, so that the next is not at once. */
#define PURGE_STEP (2 * MIB)

/* Before the process grows past its peak, pages that lie idle go back, down to
 * this much: they are in holes that were of no use to the request. */
#define PEAK_KEEP (256 * KIB)

/* Such pages may be wanted again, and a fault costs about a third of a nanosecond a
 * byte. Paying so much time for each byte, and for the purge's own time, holds the cost near 2%.
 * Unspent time is saved up to a limit. */
enum { PEAK_NS_PER_BYTE = 16, PEAK_NS_PER_NS = 50, PEAK_SAVED_NS = 250000000 };

struct budget budget;

void budget_add(size_t used, size_t idle) {
  size_t total = relaxed_add(&budget.used, used) + used;
  relaxed_add(&budget.idle, idle);
  if (total > relaxed_load(&budget.peak))
    relaxed_store(&budget.peak, total);
}

size_t budget_keep(void) {
  size_t caches = at_most(relaxed_load(&budget.cache_room), KEEP_BASE - KEEP_LEAST);
  return KEEP_BASE - caches + relaxed_load(&budget.used) / KEEP_SHARE;
}

bool budget_could_keep_all(void) {
  return relaxed_load(&budget.used) + relaxed_load(&budget.idle) <= KEEP_BASE;
}

static void purge_for_peak(size_t bytes) {
  uint64_t now = os_nanoseconds(), paid = relaxed_load(&budget.paid_until);
  if (paid > now)
    return;
  paid = now - paid > PEAK_SAVED_NS ? now - PEAK_SAVED_NS : paid;
  paid += arenas_purge(bytes, PURGE_HOLES) * PEAK_NS_PER_BYTE;
  relaxed_store(&budget.paid_until, paid + (os_nanoseconds() - now) * PEAK_NS_PER_NS);
}

void budget_enforce(void) {
  size_t used = relaxed_load(&budget.used), idle = relaxed_load(&budget.idle);
  size_t stuck = relaxed_load(&budget.stuck), peak = relaxed_load(&budget.peak_with_idle);
  if (idle < stuck)
    relaxed_store(&budget.stuck, stuck = idle);

  size_t keep = budget_keep() + stuck;
  if (idle > keep) {
    size_t bytes = idle - keep + PURGE_STEP;
    if (arenas_purge(bytes, PURGE_ANY) < bytes / 2)
      relaxed_store(&budget.stuck, relaxed_load(&budget.idle));
  } else if (used + idle > peak + PEAK_KEEP / 2) {
    if (!peak)
      relaxed_store(&budget.paid_until, os_nanoseconds());
    if (idle > PEAK_KEEP + stuck)
      purge_for_peak(used + idle - peak);
    relaxed_store(&budget.peak_with_idle, at_least(peak, used + relaxed_load(&budget.idle)));
  }
}
