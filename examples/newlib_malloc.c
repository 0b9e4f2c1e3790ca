/* Replaces newlib's allocator, in the full library and in newlib-nano. Link this file into the
 * firmware: malloc, new, strdup and stdio's buffers all end in these reentrant functions. */
#include <snug/heap.h>

#include <errno.h>
#include <malloc.h>
#include <reent.h>

/* Or the memory between two symbols of the linker script. */
static char memory[32 * 1024];

/* An RTOS port already defines __malloc_lock and __malloc_unlock; newlib's own do nothing. */
static void lock(void *context) {
  (void)context;
  __malloc_lock(_REENT);
}

static void unlock(void *context) {
  (void)context;
  __malloc_unlock(_REENT);
}

/* Made on first use, since a constructor may allocate before main. */
snug_heap *system_heap(void);
snug_heap *system_heap(void) {
  static const snug_heap_config config = {.lock = lock, .unlock = unlock};
  static snug_heap *heap;
  lock(NULL);
  if (!heap)
    heap = snug_heap_init(memory, sizeof memory, &config);
  unlock(NULL);
  return heap;
}

static void *checked(struct _reent *thread, void *pointer) {
  if (!pointer)
    thread->_errno = ENOMEM;
  return pointer;
}

void *_malloc_r(struct _reent *thread, size_t size) {
  return checked(thread, snug_heap_malloc(system_heap(), size));
}

void *_calloc_r(struct _reent *thread, size_t count, size_t size) {
  return checked(thread, snug_heap_calloc(system_heap(), count, size));
}

void *_memalign_r(struct _reent *thread, size_t alignment, size_t size) {
  return checked(thread, snug_heap_aligned_alloc(system_heap(), alignment, size));
}

void *_realloc_r(struct _reent *thread, void *pointer, size_t size) {
  void *result = snug_heap_realloc(system_heap(), pointer, size);
  return size ? checked(thread, result) : result;
}

void _free_r(struct _reent *thread, void *pointer) {
  (void)thread;
  snug_heap_free(system_heap(), pointer);
}

size_t _malloc_usable_size_r(struct _reent *thread, void *pointer) {
  (void)thread;
  return snug_heap_usable_size(system_heap(), pointer);
}
