/* A library that wraps calls of the C library and allocates in the wrappers, as libfaketime does.
 */
#include <dlfcn.h>
#include <stdlib.h>

typedef long any_call(long, long, long, long, long, long, long);

#define WRAP(name)                                                                                 \
  any_call wrapped_##name __asm__(#name);                                                          \
  long wrapped_##name(long a, long b, long c, long d, long e, long f, long g) {                    \
    free(calloc(1, 100));                                                                          \
    free(malloc(200000));                                                                          \
    return ((any_call *)dlsym(RTLD_NEXT, #name))(a, b, c, d, e, f, g);                             \
  }

WRAP(clock_gettime)
WRAP(fcntl)
WRAP(fstat)
WRAP(getauxval)
WRAP(getpid)
WRAP(getrandom)
WRAP(madvise)
WRAP(mmap)
WRAP(mremap)
WRAP(munmap)
WRAP(pthread_key_create)
WRAP(pthread_setspecific)
WRAP(sched_getaffinity)
WRAP(syscall)
WRAP(sysconf)
