/* The recorder's entry points. Each passes the call to the allocator that the program would have
 * used, and notes it in the spool.
 *
 * The order of events must be a possible one even when a block freed by one thread is at once
 * given to another. So a free is noted before it happens, an allocation after, and a realloc,
 * which is both, runs with the spool locked. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "writer.h"

#define EXPORT __attribute__((visibility("default")))

static struct {
  void *(*malloc)(size_t);
  void *(*calloc)(size_t, size_t);
  void *(*realloc)(void *, size_t);
  void *(*memalign)(size_t, size_t);
  void *(*aligned_alloc)(size_t, size_t);
  int (*posix_memalign)(void **, size_t, size_t);
  void (*free)(void *);
} next;

/* How many entry points this thread is inside. An allocator may build one on another, and only
 * the outermost call is the program's. */
static _Thread_local unsigned depth __attribute__((tls_model("initial-exec")));

__attribute__((cold)) static void find_next_allocator(void) {
  next.malloc = dlsym(RTLD_NEXT, "malloc");
  next.calloc = dlsym(RTLD_NEXT, "calloc");
  next.realloc = dlsym(RTLD_NEXT, "realloc");
  next.memalign = dlsym(RTLD_NEXT, "memalign");
  next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
  next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
  next.free = dlsym(RTLD_NEXT, "free"); /* last: it says that all are known */
}

/* Returns false for a call from inside our own dlsym, which has to fail. Before version 2.34,
 * glibc's asks for a place to keep errors, and does without if it is refused. */
static bool enter(void) {
  if (++depth == 1 && !next.free)
    find_next_allocator();
  return next.free != NULL;
}

static bool lock_if_outermost(void) {
  return depth == 1 && writer_lock();
}

static spool_event event_of(spool_kind kind, const void *block, size_t size) {
  return (spool_event){
      .kind = kind & 7U, .address = (uintptr_t)block, .size = size & SPOOL_MAX_SIZE};
}

/* The same, and notes the caller of the request that comes next. */
static bool lock_for_request(void) {
  if (depth != 1)
    return false;
  struct call_stack stack;
  writer_take_stack(&stack);
  if (!writer_lock())
    return false;
  writer_append_stack(&stack);
  return true;
}

static void note(spool_event event) {
  if (event.kind == SPOOL_FREE ? lock_if_outermost() : lock_for_request()) {
    writer_append(event);
    writer_unlock();
  }
}

static void *leave(spool_kind kind, void *block, size_t size) {
  note(event_of(block ? kind : SPOOL_FAILURE, block, size));
  depth--;
  return block;
}

static void *leave_aligned(void *block, size_t alignment, size_t size) {
  spool_event event = event_of(block ? SPOOL_ALIGNED : SPOOL_FAILURE, block, size);
  /* memalign rounds an alignment up to a power of two. */
  if (alignment > 1)
    event.alignment_log2 = (unsigned)(64 - __builtin_clzll(alignment - 1)) & 63U;
  note(event);
  depth--;
  return block;
}

EXPORT void *malloc(size_t size) {
  return leave(SPOOL_MALLOC, enter() ? next.malloc(size) : NULL, size);
}

EXPORT void *calloc(size_t nmemb, size_t size) {
  return leave(SPOOL_CALLOC, enter() ? next.calloc(nmemb, size) : NULL, nmemb * size);
}

EXPORT void *memalign(size_t alignment, size_t size) {
  return leave_aligned(enter() ? next.memalign(alignment, size) : NULL, alignment, size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
  return leave_aligned(enter() ? next.aligned_alloc(alignment, size) : NULL, alignment, size);
}

EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size) {
  int error = enter() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;
  leave_aligned(error ? NULL : *memptr, alignment, size);
  return error;
}

/* Not every allocator has these two, and all have memalign. */
EXPORT void *valloc(size_t size) {
  return memalign((size_t)getpagesize(), size);
}

EXPORT void *pvalloc(size_t size) {
  size_t page = (size_t)getpagesize();
  return memalign(page, size > SIZE_MAX - page ? SIZE_MAX : (size + page - 1) / page * page);
}

static void append_realloc(const void *from, const void *to, size_t size) {
  if (to) {
    writer_append(event_of(SPOOL_REALLOC_FROM, from, 0));
    writer_append(event_of(SPOOL_REALLOC_TO, to, size));
  } else {
    writer_append(event_of(size == 0 ? SPOOL_FREE : SPOOL_FAILURE, from, size));
  }
}

EXPORT void *realloc(void *ptr, size_t size) {
  void *block = NULL;
  if (enter()) {
    bool locked = lock_for_request();
    block = next.realloc(ptr, size);
    if (locked) {
      append_realloc(ptr, block, size);
      writer_unlock();
    }
  }
  depth--;
  return block;
}

EXPORT void free(void *ptr) {
  if (enter()) {
    note(event_of(SPOOL_FREE, ptr, 0));
    next.free(ptr);
  }
  depth--;
}

/* A program that never allocates still leaves a spool, to show that the recorder was loaded. */
__attribute__((constructor)) static void start(void) {
  if (enter() && lock_if_outermost())
    writer_unlock();
  depth--;
}
