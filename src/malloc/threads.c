#include "threads.h"

#include "direct.h"
#include "inbox.h"
#include "settings.h"

#include <pthread.h>
#include <unistd.h>

/* A thread gets a cache after this many calls, so one that holds only a few
 * blocks pays nothing for it. */
enum { CALLS_FOR_CACHE = 32, THREAD_EXITED = CALLS_FOR_CACHE + 1 };

struct lock threads_lock;
_Atomic size_t cache_total;
THREAD_LOCAL unsigned own_arena;

static THREAD_LOCAL unsigned own_calls;
static struct cache *caches;
static size_t arena_threads[MAX_ARENAS];
static _Atomic size_t cache_bytes;
static pthread_key_t exit_key;
static _Atomic bool has_exit_key;

void *threads_alloc(size_t bytes) {
  struct cut cut = {.size = tagged_size_for(bytes)};
  void *pointer = arena_alloc(thread_arena(), &cut);
  if (pointer)
    relaxed_add(&cache_bytes, tagged_size(pointer));
  return pointer;
}

void threads_free(void *pointer) {
  relaxed_add(&cache_bytes, 0 - (size_t)tagged_size(pointer));
  arena_free(pointer);
}

/* The thread may still allocate after this, in other destructors: uncached. */
static void thread_exit(void *unused) {
  (void)unused;
  struct cache *cache = own_cache;
  own_calls = THREAD_EXITED;
  if (cache == &no_cache)
    return;
  cache_empty();
  own_cache = (struct cache *)&no_cache;
  lock_take(&threads_lock);
  if ((*cache->link = cache->next))
    cache->next->link = cache->link;
  arena_threads[own_arena]--;
  relaxed_add(&cache_total, (size_t)-1);
  lock_leave(&threads_lock);
  threads_free(cache);
}

static void start_with(char **environment) {
  static _Atomic bool started; /* its release and acquire order all that is set here */
  if (atomic_load_explicit(&started, memory_order_acquire))
    return;
  lock_take(&threads_lock);
  if (!relaxed_load(&started)) {
    os_init();
    settings_read(environment);
    arenas_init();
    slabs_init();
    relaxed_store(&has_exit_key, !pthread_key_create(&exit_key, thread_exit));
    atomic_store_explicit(&started, true, memory_order_release);
  }
  lock_leave(&threads_lock);
}

void process_start(void) {
  start_with(environ);
}

/* Joins the arena with the fewest threads, and makes the cache there. */
static void cache_create(void) {
  lock_take(&threads_lock);
  for (unsigned each = 0; each < arena_count; each++)
    own_arena = arena_threads[each] < arena_threads[own_arena] ? each : own_arena;
  arena_threads[own_arena]++;
  lock_leave(&threads_lock);

  struct cache *cache = threads_alloc(sizeof *cache);
  lock_take(&threads_lock);
  if (cache) {
    memcpy(cache, &no_cache, sizeof *cache);
    memcpy(cache->reciprocal, class_reciprocal, sizeof cache->reciprocal);
    if ((cache->next = caches))
      caches->link = &cache->next;
    cache->link = &caches;
    own_cache = caches = cache;
    relaxed_add(&cache_total, 1);
  } else {
    arena_threads[own_arena]--;
    own_arena = 0;
    own_calls = 1;
  }
  lock_leave(&threads_lock);
}

void thread_advance(void) {
  if (own_calls >= CALLS_FOR_CACHE)
    return;
  process_start();
  if (++own_calls == CALLS_FOR_CACHE && relaxed_load(&has_exit_key)) {
    cache_create();
  } else if (own_calls == 1) {
    /* At the first call, not with the cache: by then the thread's destructors may
     * have run. This can allocate, which is safe here. */
    KEEP_ERRNO;
    if (!relaxed_load(&has_exit_key) || pthread_setspecific(exit_key, &exit_key))
      own_calls = THREAD_EXITED;
  }
}

size_t threads_trim(void) {
  cache_empty();
  for (unsigned each = 0; each < arena_count; each++)
    inbox_close(&arenas[each]);
  return arenas_trim();
}

static bool caches_hold(const void *block) {
  bool found = false;
  lock_take(&threads_lock);
  for (const struct cache *cache = caches; cache; cache = cache->next) {
    found |= cache->medium && medium_holds(cache->medium, block);
    for (size_t stack = 0; stack < STACKS; stack++)
      for (size_t each = cache_count(cache, stack); each--;)
        found |= __atomic_load_n(&cache->base[stack][each], __ATOMIC_RELAXED) == block;
  }
  lock_leave(&threads_lock);
  return found;
}

/* A block may move from a cache to its inbox, and on to another cache, meanwhile. */
bool threads_have_cached(const void *block) {
  return caches_hold(block) || inbox_holds(block) || caches_hold(block);
}

void threads_count(struct cached_totals *totals) {
  *totals = (struct cached_totals){.medium_bytes = inboxes_bytes(),
                                   .own_bytes = relaxed_load(&cache_bytes)};
  lock_take(&threads_lock);
  for (const struct cache *cache = caches; cache; cache = cache->next) {
    for (size_t class = 1; class < CLASSES; class ++)
      totals->slots[class] += cache_count(cache, class) + relaxed_load(&cache->draining[class]);
    totals->medium_bytes += cache->medium ? medium_bytes(cache->medium) : 0;
  }
  lock_leave(&threads_lock);
}

/* glibc's fork takes the lock on its list of streams after these handlers have
 * run, while a thread that holds it may be waiting for one that is in malloc. So
 * that lock comes before ours. Other C libraries have no such functions. */
extern void _IO_list_lock(void) __attribute__((weak));
extern void _IO_list_unlock(void) __attribute__((weak));
extern void _IO_list_resetlock(void) __attribute__((weak));

static void for_each_lock(void (*act)(struct lock *)) {
  act(&threads_lock);
  for (unsigned each = 0; each < arena_count; each++)
    act(&arenas[each].lock);
  act(&direct_lock);
}

/* Even with one thread, since another library's handler may start a second. */
static void take_for_fork(struct lock *lock) {
  if (!lock_try(lock))
    lock_wait(lock);
}

static void leave_after_fork(struct lock *lock) {
  lock_leave(lock);
}

static void before_fork(void) {
  if (_IO_list_lock)
    _IO_list_lock();
  for_each_lock(take_for_fork);
  holds_all_locks = true;
}

static void after_fork(void (*release_streams)(void)) {
  holds_all_locks = false;
  for_each_lock(leave_after_fork);
  if (release_streams)
    release_streams();
}

static void after_fork_in_parent(void) {
  after_fork(_IO_list_unlock);
}

/* The other threads' caches stay as they are: one may be in mid-change, and
 * emptying them would copy pages that the child otherwise shares. */
static void after_fork_in_child(void) {
  relaxed_store(&cache_total, own_cache != &no_cache);
  after_fork(_IO_list_resetlock);
}

#ifndef __GLIBC__
/* musl's fork also takes its own locks after the handlers, and then calls this in
 * its malloc. Only a static link lets us define it, or see its sibling. */
extern void __ldso_atfork(int who) __attribute__((weak));
EXPORT void __malloc_atfork(int who);

void __malloc_atfork(int who) {
  if (who < 0)
    before_fork();
  else
    after_fork(NULL);
}
#endif

/* Handlers that are registered first run last before a fork, when no other
 * library still waits for a lock of its own; so this runs as early as it can.
 * That may be before glibc has set environ, but glibc passes it. musl sets it
 * first, and passes nothing. */
__attribute__((constructor(101))) static void on_load(int count, char **arguments,
                                                      char **environment) {
  (void)count, (void)arguments;
#ifdef __GLIBC__
  start_with(environment);
#else
  (void)environment;
  start_with(environ);
  if (__ldso_atfork)
    return;
#endif
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* Linked into a plug-in, this code may be unloaded while threads live on. */
__attribute__((destructor(101))) static void on_unload(void) {
  if (atomic_exchange(&has_exit_key, false))
    pthread_key_delete(exit_key);
}
