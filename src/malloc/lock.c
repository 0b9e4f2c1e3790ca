#include "lock.h"

/* About the cost of a sleep and a wake; most sections end far sooner. */
enum { SPINS = 500 };

THREAD_LOCAL bool holds_all_locks;

static bool lock_spin(struct lock *lock) {
  for (int spin = 0; spin < SPINS; spin++) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
    if (relaxed_load(&lock->state) == UNLOCKED && lock_try(lock))
      return true;
  }
  return false;
}

void lock_wait(struct lock *lock) {
  if (holds_all_locks)
    return;
  if (!lock_spin(lock))
    while (atomic_exchange_explicit(&lock->state, LOCKED_WITH_SLEEPERS, memory_order_acquire))
      os_wait(&lock->state, LOCKED_WITH_SLEEPERS);
  lock->waits++;
}
