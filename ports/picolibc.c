/* Replaces picolibc's allocator. The heap is the memory that the linker script sets aside. */
#include "libc.h"
#include "mallinfo.h"

#include <sys/lock.h>

extern char __heap_start[], __heap_end[];

/* An RTOS defines the functions behind this lock, which nests; picolibc's own do nothing. */
static void lock(void *context) {
  (void)context;
  __LIBC_LOCK();
}

static void unlock(void *context) {
  (void)context;
  __LIBC_UNLOCK();
}

/* It is made on first use, since a constructor may allocate before main. */
snug_heap *snug_libc_heap(void) {
  static const snug_heap_config config = {.lock = lock, .unlock = unlock, PORT_HOOKS};
  static snug_heap *volatile heap;
  if (!heap) {
    lock(NULL);
    if (!heap &&
        !(heap = snug_heap_init(__heap_start, (size_t)(__heap_end - __heap_start), &config)))
      __builtin_trap();
    unlock(NULL);
  }
  return heap;
}

struct mallinfo mallinfo(void) {
  return port_mallinfo();
}

void malloc_stats(void) {
  port_malloc_stats(fprintf);
}

void cfree(void *pointer) {
  free(pointer);
}
