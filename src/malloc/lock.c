#include "lock.h"

#include <limits.h>

enum { SPINS = 200 /* about the cost of a sleep and a wake; most sections end far sooner */ };

_Atomic size_t freeze_nanoseconds;
THREAD_LOCAL long forking_process;

static bool lock_spin(struct lock *lock) {
  for (int spin = 0; spin < SPINS; spin++) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
    if (relaxed_load(&lock->state) == UNLOCKED && lock_change(lock, UNLOCKED, LOCKED))
      return true;
  }
  return false;
}

void lock_wait(struct lock *lock) {
  for (bool is_taken = lock_spin(lock); !is_taken;) {
    uint32_t state = relaxed_load(&lock->state);
    if (state == UNLOCKED)
      is_taken = lock_change(lock, UNLOCKED, LOCKED_WITH_SLEEPERS);
    else if (state == FROZEN)
      is_taken = (forking_process || !os_wait(&lock->state, FROZEN, freeze_nanoseconds)) &&
                 lock_change(lock, FROZEN, LOCKED_WITH_SLEEPERS);
    else if (lock_change(lock, state, LOCKED_WITH_SLEEPERS))
      os_wait(&lock->state, LOCKED_WITH_SLEEPERS, 0);
  }
  lock->waits++;
}

/* The sleepers are woken, to sleep again with a time limit. */
void lock_freeze(struct lock *lock) {
  lock_take(lock);
  if (atomic_exchange_explicit(&lock->state, FROZEN, memory_order_release) > LOCKED)
    os_wake(&lock->state, INT_MAX);
}

void lock_thaw(struct lock *lock) {
  if (lock_change(lock, FROZEN, UNLOCKED) && !ONLY_THREAD)
    os_wake(&lock->state, INT_MAX);
}

bool lock_reset(struct lock *lock) {
  uint32_t state = atomic_exchange(&lock->state, UNLOCKED);
  return state == UNLOCKED || state == FROZEN;
}
