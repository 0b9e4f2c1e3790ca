#include "budget.h"

#include "arena.h"

/* Idle pages are kept up to a constant and a share of the memory in use: fewer
 * system calls and faults, for a larger process. */
#define KEEP_BASE (24 * MIB)
#ifndef X_KEEP
#define X_KEEP 2
#endif
enum { KEEP_SHARE = X_KEEP };

/* A purge goes this much further than it must, so that the next is not at once. */
#define PURGE_STEP (4 * MIB)

/* Where a program uses more than ever and pages still lie idle, they are of no
 * use to it, and would only add to its peak. Then no more is kept than this
 * constant and share, which cover the pages that are prepared ahead. */
#define PEAK_KEEP_BASE (512 * KIB)
enum { PEAK_KEEP_SHARE = 16 };

struct budget budget;

void budget_add(size_t used, size_t idle) {
  size_t total = relaxed_add(&budget.used, used) + used;
  relaxed_add(&budget.idle, idle);
  if (total > relaxed_load(&budget.peak))
    relaxed_store(&budget.peak, total);
}

size_t budget_keep(void) {
  return KEEP_BASE + relaxed_load(&budget.used) / KEEP_SHARE;
}

static void purge(size_t bytes) {
  if (arenas_purge(bytes) < bytes / 2)
    relaxed_store(&budget.stuck, relaxed_load(&budget.idle));
}

void budget_enforce(void) {
  size_t used = relaxed_load(&budget.used), idle = relaxed_load(&budget.idle);
  size_t stuck = relaxed_load(&budget.stuck);
  if (idle < stuck)
    relaxed_store(&budget.stuck, stuck = idle);
  idle -= stuck;

  size_t keep = budget_keep(), peak_keep = PEAK_KEEP_BASE + used / PEAK_KEEP_SHARE;
  if (idle > keep) {
    purge(idle - keep + PURGE_STEP);
  } else if (used > relaxed_load(&budget.purged_peak) + peak_keep) {
    relaxed_store(&budget.purged_peak, used);
    if (idle > peak_keep)
      purge(idle);
  }
}
