/* A library to preload behind the recorder, which does all that a libc or an allocator may do to
 * make its life hard. */
#include "subject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Calls back into the recorder, whose malloc comes first. */
static void *calloc_by_malloc(size_t count, size_t size) {
  size_t bytes;
  void *block = __builtin_mul_overflow(count, size, &bytes) ? NULL : malloc(bytes);
  return block ? memset(block, 0, bytes) : NULL;
}

/* Allocates, as glibc's did before version 2.34. */
void *dlsym(void *restrict handle, const char *restrict name) {
  free(calloc(1, 32));
  if (strcmp(name, "calloc") == 0)
    return calloc_by_malloc;
  void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
  return real(handle, name);
}

/* Every other try is interrupted, and then the disk is full. */
int posix_fallocate(int fd, off_t offset, off_t len) {
  static unsigned tries;
  if (tries++ % 2 == 0)
    return EINTR;
  return offset + len > FILE_LIMIT ? ENOSPC : ftruncate(fd, offset + len);
}
