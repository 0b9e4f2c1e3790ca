#include "syscall.h"

#include <errno.h>
#include <unistd.h>

long raw_syscall(long number, const uintptr_t arguments[6]) {
  const uintptr_t *a = arguments;
#if defined(__x86_64__)
  register uintptr_t r10 __asm__("r10") = a[3], r8 __asm__("r8") = a[4], r9 __asm__("r9") = a[5];
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a[0]), "S"(a[1]), "d"(a[2]), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
#elif defined(__aarch64__)
  register uintptr_t x0 __asm__("x0") = a[0], x1 __asm__("x1") = a[1], x2 __asm__("x2") = a[2];
  register uintptr_t x3 __asm__("x3") = a[3], x4 __asm__("x4") = a[4], x5 __asm__("x5") = a[5];
  register long x8 __asm__("x8") = number;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5), "r"(x8)
                   : "memory");
  return (long)x0;
#else
  int saved = errno;
  long result = syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
  result = result == -1 ? -errno : result;
  errno = saved;
  return result;
#endif
}
