#include "threads.h"

#include "fork.h"
#include "sampler/sampler.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum {
  /* A thread gets a cache and an arena after this many calls, so one that holds only a few blocks
   * pays for neither. */
  CALLS_FOR_CACHE = 64,
  /* More: threads that run at once less often share a lock, and there are more half-used slabs. */
  ARENAS_PER_CORE = 8
};

static THREAD_LOCAL unsigned own_calls;
static pthread_key_t exit_key;
static _Atomic bool has_exit_key;

/* Joins the arena with the fewest threads, or a new one if each has some and more may be used. */
static struct arena *arena_join(void) {
  count_event(SHARED_WRITE);
  lock_take(&threads_lock);
  struct arena *arena = arenas;
  size_t count = relaxed_load(&arena_count);
  for (size_t each = 1; each < count; each++)
    arena = arenas[each].threads < arena->threads ? &arenas[each] : arena;
  if (arena->threads && count < MAX_ARENAS && count < ARENAS_PER_CORE * os_cores()) {
    arena = &arenas[count];
    arenas_open(count + 1);
  }
  arena->threads++;
  lock_leave(&threads_lock);
  return arena;
}

static void arena_part(struct arena *arena) {
  lock_take(&threads_lock);
  arena->threads--;
  lock_leave(&threads_lock);
}

/* The thread may still allocate after this, in other destructors, but gets no new cache. */
static void thread_exit(void *unused) {
  (void)unused;
  struct cache *cache = own_cache;
  own_calls = CALLS_FOR_CACHE;
  if (cache == &no_cache)
    return;
  own_cache = (struct cache *)&no_cache;
  arena_part(cache->arena);
  cache_destroy(cache);
}

/* The C library is called only once the heap works, since a wrapper of any function may allocate.
 */
static void process_start(char **environment) {
  static _Atomic bool is_started; /* its release and acquire order all that is set before it */
  if (atomic_load_explicit(&is_started, memory_order_acquire))
    return;
  lock_take(&threads_lock);
  bool is_first = !relaxed_load(&is_started);
  if (is_first) {
    os_init();
    slabs_init();
    arenas_open(1);
    atomic_store_explicit(&is_started, true, memory_order_release);
  }
  lock_leave(&threads_lock);
  if (is_first) {
    settings_read(environment);
    sampler_start_if_set();
    has_exit_key = !pthread_key_create(&exit_key, thread_exit);
  }
}

void thread_advance(void) {
  if (forking_process) {
    fork_finish_if_child();
    return;
  }
  process_start(environ);
  if (own_calls == CALLS_FOR_CACHE || !has_exit_key)
    return;
  if (++own_calls == 1) {
    /* At the first call, not with the cache: by then the thread's destructors may have run. This
     * can allocate, which is safe here. */
    int saved = errno;
    if (pthread_setspecific(exit_key, &exit_key))
      own_calls = CALLS_FOR_CACHE;
    errno = saved;
  } else if (own_calls == CALLS_FOR_CACHE) {
    struct arena *arena = arena_join();
    struct cache *cache = cache_create(arena);
    if (cache) {
      own_cache = cache;
    } else {
      arena_part(arena);
      own_calls = 1;
    }
  }
}

/* Fork handlers that are registered first run last before a fork, when no other library still waits
 * for a lock of its own; so this runs as early as it can. That may be before glibc has set environ,
 * but glibc passes it. musl sets it first, and passes nothing. */
__attribute__((constructor(101))) static void on_load(int count, char **arguments,
                                                      char **environment) {
  (void)count, (void)arguments;
#ifndef __GLIBC__
  environment = environ;
#endif
  process_start(environment);
  fork_register();
}

/* Linked into a plug-in, this code may be unloaded while threads live on. */
__attribute__((destructor(101))) static void on_unload(void) {
  if (atomic_exchange(&has_exit_key, false))
    pthread_key_delete(exit_key);
}
