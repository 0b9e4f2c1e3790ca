/* A lock for short sections: it spins briefly, then sleeps. Taking it acquires
 * and leaving it releases, which orders all that it guards. */
#ifndef SNUG_LOCK_H
#define SNUG_LOCK_H

#include "os.h"

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define ONLY_THREAD __libc_single_threaded
#else
#define ONLY_THREAD false
#endif

#pragma GCC visibility push(hidden)

enum { UNLOCKED, LOCKED, LOCKED_WITH_SLEEPERS };

struct lock {
  _Atomic uint32_t state;
  size_t waits;
};

/* Set while this thread holds every lock for a fork, and may still be called
 * from other libraries' fork handlers. */
extern THREAD_LOCAL bool holds_all_locks;

void lock_wait(struct lock *lock);

static SNUG_HOT bool lock_try(struct lock *lock) {
  uint32_t expected = UNLOCKED;
  return atomic_compare_exchange_strong_explicit(&lock->state, &expected, LOCKED,
                                                 memory_order_acquire, memory_order_relaxed);
}

static SNUG_HOT void lock_take(struct lock *lock) {
  if (!ONLY_THREAD && unlikely(!lock_try(lock)))
    lock_wait(lock);
}

static SNUG_HOT void lock_leave(struct lock *lock) {
  if (relaxed_load(&lock->state) != UNLOCKED && !holds_all_locks &&
      atomic_exchange_explicit(&lock->state, UNLOCKED, memory_order_release) != LOCKED)
    os_wake(&lock->state);
}

#pragma GCC visibility pop

#endif
