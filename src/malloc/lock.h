/* A lock for short sections: it spins briefly, then sleeps. Taking it acquires and leaving it
 * releases, which orders all that it guards.
 *
 * For a fork, a lock is frozen: nobody is inside, and others wait, but only for a while. The thread
 * that forks may need a lock of another library's that one of them holds. */
#ifndef SNUG_LOCK_H
#define SNUG_LOCK_H

#include "os.h"
#include "report.h"

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define ONLY_THREAD __libc_single_threaded
#else
#define ONLY_THREAD false
#endif

enum { UNLOCKED, LOCKED, LOCKED_WITH_SLEEPERS, FROZEN };

struct lock {
  _Atomic uint32_t state;
  size_t waits;
};

/* In a thread that is forking, its process's id; else 0. It does not wait for a frozen lock. */
extern THREAD_LOCAL long forking_process;

/* How long the others wait. */
extern _Atomic size_t freeze_nanoseconds;

void lock_wait(struct lock *lock);
void lock_freeze(struct lock *lock);
void lock_thaw(struct lock *lock);
/* Unlocks, in the child of a fork. False if a thread was inside at the moment of the fork. */
bool lock_reset(struct lock *lock);

static SNUG_HOT bool lock_change(struct lock *lock, uint32_t from, uint32_t to) {
  return atomic_compare_exchange_strong_explicit(&lock->state, &from, to, memory_order_acq_rel,
                                                 memory_order_relaxed);
}

static SNUG_HOT bool lock_try(struct lock *lock) {
  count_event(LOCK_TAKEN);
  return lock_change(lock, UNLOCKED, LOCKED);
}

static SNUG_HOT void lock_take(struct lock *lock) {
  if (!ONLY_THREAD && unlikely(!lock_try(lock)))
    lock_wait(lock);
}

static SNUG_HOT void lock_leave(struct lock *lock) {
  if (relaxed_load(&lock->state) != UNLOCKED &&
      atomic_exchange_explicit(&lock->state, UNLOCKED, memory_order_release) != LOCKED)
    os_wake(&lock->state, 1);
}

#endif
