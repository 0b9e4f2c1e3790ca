/* Replaces the allocator of newlib and of newlib-nano. The heap is a static buffer of
 * SNUG_PORT_SIZE bytes or, if that is not defined, grows through sbrk. */
#include "libc.h"
#include "mallinfo.h"

#include <reent.h>
#include <unistd.h>

/* An RTOS defines __malloc_lock and __malloc_unlock, which nest; newlib's own do nothing. */
static void lock(void *context) {
  (void)context;
  __malloc_lock(_REENT);
}

static void unlock(void *context) {
  (void)context;
  __malloc_unlock(_REENT);
}

#ifdef SNUG_PORT_SIZE
static snug_heap *make_heap(void) {
  static const snug_heap_config config = {.lock = lock, .unlock = unlock, PORT_HOOKS};
  static _Alignas(8) char memory[SNUG_PORT_SIZE];
  return snug_heap_init(memory, sizeof memory, &config);
}
#else
static void *grow(void *context, size_t bytes) {
  (void)context;
  void *memory = (ptrdiff_t)bytes < 0 ? (void *)-1 : _sbrk_r(_REENT, (ptrdiff_t)bytes);
  return memory == (void *)-1 ? NULL : memory;
}

static snug_heap *make_heap(void) {
  static const snug_heap_config config = {.grow = grow, .lock = lock, .unlock = unlock, PORT_HOOKS};
  return snug_heap_init(NULL, 0, &config);
}
#endif

/* It is made on first use, since a constructor may allocate before main. */
snug_heap *snug_libc_heap(void) {
  static snug_heap *volatile heap;
  if (!heap) {
    lock(NULL);
    if (!heap && !(heap = make_heap()))
      __builtin_trap();
    unlock(NULL);
  }
  return heap;
}

/* newlib's own functions call these. Each passes the state of the thread that is running. */

#define THREAD __attribute__((unused)) struct _reent *thread

void *_malloc_r(THREAD, size_t size) {
  return malloc(size);
}

void _free_r(THREAD, void *pointer) {
  free(pointer);
}

void *_calloc_r(THREAD, size_t count, size_t size) {
  return calloc(count, size);
}

void *_realloc_r(THREAD, void *pointer, size_t size) {
  return realloc(pointer, size);
}

void *_memalign_r(THREAD, size_t alignment, size_t size) {
  return memalign(alignment, size);
}

size_t _malloc_usable_size_r(THREAD, void *pointer) {
  return malloc_usable_size(pointer);
}

struct mallinfo _mallinfo_r(THREAD) {
  return port_mallinfo();
}

void _malloc_stats_r(THREAD) {
  port_malloc_stats(fiprintf);
}

int _mallopt_r(THREAD, int parameter, int value) {
  (void)parameter, (void)value;
  return 0;
}

int _malloc_trim_r(THREAD, size_t keep) {
  (void)keep;
  return 0;
}
