/* A library to preload behind the recorder, which does all that a libc or an allocator may do to
 * make its life hard. */
#include "subject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Calls back into the recorder, whose malloc comes first. */
static void *calloc_by_malloc(size_t count, size_t size) {
  size_t bytes;
  void *block = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
  return block ? memset(block, 0, bytes) : NULL;
}

void __libc_free(void *block);
void *__libc_realloc(void *block, size_t size);

/* These let another thread take the memory before the recorder hears that it is free. */
static void free_and_yield(void *block) {
  __libc_free(block);
  sched_yield();
}

static void *realloc_and_yield(void *block, size_t size) {
  block = __libc_realloc(block, size);
  sched_yield();
  return block;
}

/* Allocates, as glibc's did before version 2.34. */
void *dlsym(void *restrict handle, const char *restrict name) {
  free(calloc(1, 32));
  if (strcmp(name, "calloc") == 0)
    return calloc_by_malloc;
  if (strcmp(name, "free") == 0)
    return free_and_yield;
  if (strcmp(name, "realloc") == 0)
    return realloc_and_yield;
  void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  return real(handle, name);
}

/* Every other try is interrupted, and with $SMALL_DISK the disk fills up. */
int posix_fallocate(int fd, off_t offset, off_t len) {
  static unsigned tries;
  if (tries++ % 2 == 0)
    return EINTR;
  return getenv("SMALL_DISK") && offset + len > FILE_LIMIT ? ENOSPC : ftruncate(fd, offset + len);
}
