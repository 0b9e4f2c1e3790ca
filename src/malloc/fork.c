#include "fork.h"

#include "cache.h"
#include "direct.h"
#include "sampler/store.h"

#include <pthread.h>

struct lock threads_lock;
static THREAD_LOCAL struct cache *set_aside;

static void for_each_lock(void (*act)(struct lock *)) {
  act(&threads_lock);
  act(&caches_lock);
  act(&store_lock);
  for (size_t each = 0; each < relaxed_load(&arena_count); each++)
    act(&arenas[each].lock);
  act(&direct_lock); /* last, since it is taken inside an arena */
}

static void before_fork(void) {
  /* Several times what the kernel needs to copy the heap's page tables. Longer: an arena is given
   * up less often, and a fork that waits for a waiter takes longer. */
  enum { LEAST_NANOSECONDS = 10 * 1000 * 1000, BYTES_PER_NANOSECOND = 16 };
  freeze_nanoseconds = LEAST_NANOSECONDS + relaxed_load(&usage.bytes) / BYTES_PER_NANOSECOND;
  for_each_lock(lock_freeze);
  forking_process = os_process();
  set_aside = own_cache;
  own_cache = (struct cache *)&no_cache;
}

static void after_fork_in_parent(void) {
  own_cache = set_aside;
  forking_process = 0;
  for_each_lock(lock_thaw);
}

static void give_up_arena(struct arena *arena) {
  for (size_t slot = 0; slot < AREA_SLOTS; slot++) {
    struct area *area = area_of((void *)relaxed_load(&area_table[slot]));
    if (area && area->pool == &arena->pool)
      area->pool = NULL;
  }
  size_t threads = arena->threads;
  usage_add(0 - arena->reported);
  memset(arena, 0, sizeof *arena);
  arena->threads = threads;
}

static void after_fork_in_child(void) {
  if (!forking_process)
    return;
  own_cache = set_aside;
  forking_process = 0;
  lock_reset(&threads_lock);
  lock_reset(&direct_lock);
  lock_reset(&store_lock);
  caches_after_fork(own_cache == &no_cache ? NULL : own_cache);
  for (size_t each = 0; each < relaxed_load(&arena_count); each++)
    if (!lock_reset(&arenas[each].lock))
      give_up_arena(&arenas[each]);
}

void fork_finish_if_child(void) {
  if (forking_process != os_process())
    after_fork_in_child();
}

void fork_register(void) {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
