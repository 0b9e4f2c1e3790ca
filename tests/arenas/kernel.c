#include "kernel.h"

#include "os/syscall.h"

#include <errno.h>
#include <unistd.h>

struct kernel kernel;

long raw_syscall(long number, const uintptr_t arguments[6]) {
  const uintptr_t *a = arguments;
  size_t call = kernel.calls++;
  if (call >= kernel.fail_from && call < kernel.fail_to && number != SYS_munmap &&
      number != SYS_close)
    return -ENOMEM;
  int saved = errno;
  uintptr_t first = number == SYS_mmap && kernel.ignores_hints ? 0 : a[0];
  long result = syscall(number, first, a[1], a[2], a[3], a[4], a[5]);
  result = result == -1 ? -errno : result;
  errno = saved;
  if (result >= 0)
    kernel.mapped += number == SYS_mmap     ? a[1]
                     : number == SYS_munmap ? 0 - a[1]
                     : number == SYS_mremap ? a[2] - a[1]
                                            : 0;
  return result;
}
