/* The names by which a solution with probes reaches probe.c: those that the compilers call, and
 * those to which the linker's --wrap turns the functions that access memory on its behalf. */
#include "journal.h"
#include "library.h"
#include "probe.h"

#include "trace/memlib.h"

#define CALLER __builtin_return_address(0)

/* No header declares these. */
#define HOOK(signature)                                                                            \
  signature;                                                                                       \
  signature

#define SIZED_HOOKS(size)                                                                          \
  HOOK(void __asan_load##size##_noabort(void *address)) {                                          \
    probe_access(address, size, PROBE_READ, CALLER);                                               \
  }                                                                                                \
  HOOK(void __asan_store##size##_noabort(void *address)) {                                         \
    probe_access(address, size, PROBE_WRITE, CALLER);                                              \
  }

SIZED_HOOKS(1)
SIZED_HOOKS(2)
SIZED_HOOKS(4)
SIZED_HOOKS(8)
SIZED_HOOKS(16)

HOOK(void __asan_loadN_noabort(void *address, size_t size)) {
  probe_access(address, size, PROBE_READ, CALLER);
}

HOOK(void __asan_storeN_noabort(void *address, size_t size)) {
  probe_access(address, size, PROBE_WRITE, CALLER);
}

HOOK(void __asan_handle_no_return(void)) {}

HOOK(void __sanitizer_cov_trace_pc(void)) {
  journal_count_block(library_place(CALLER));
}

/* A copy of one word is how a careful solution reads a tag. */
HOOK(void *__wrap_memmove(void *to, const void *from, size_t size)) {
  probe_access(from, size, size > sizeof(uint64_t) ? PROBE_COPY : PROBE_READ, CALLER);
  probe_access(to, size, PROBE_WRITE, CALLER);
  return memmove(to, from, size);
}

HOOK(void *__wrap_memset(void *to, int byte, size_t size)) {
  probe_access(to, size, PROBE_WRITE, CALLER);
  return memset(to, byte, size);
}

HOOK(void __wrap_bzero(void *to, size_t size)) {
  probe_access(to, size, PROBE_WRITE, CALLER);
  memset(to, 0, size);
}

HOOK(uint64_t __wrap_mem_read(const void *address, size_t size)) {
  probe_access(address, size, PROBE_READ, CALLER);
  return mem_read(address, size);
}

HOOK(void __wrap_mem_write(void *address, uint64_t value, size_t size)) {
  probe_access(address, size, PROBE_WRITE, CALLER);
  mem_write(address, value, size);
}

/* A refusal counts as an access, so that a heap which runs out has a line to show. */
HOOK(void *__wrap_mem_sbrk(mem_increment increment)) {
  void *start = mem_sbrk(increment);
  if (start == (void *)-1)
    probe_access(NULL, 1, PROBE_READ, CALLER);
  else
    journal_add(EVENT_GROWTH, &(job_access){.offset = (int64_t)mem_heapsize()}, true);
  return start;
}

#define ALIAS(name, target) extern __typeof__(target)(name) __attribute__((alias(#target)))

ALIAS(__wrap_memcpy, __wrap_memmove);
ALIAS(__wrap_mem_memcpy, __wrap_memmove);
ALIAS(__asan_memcpy, __wrap_memmove);
ALIAS(__asan_memmove, __wrap_memmove);
ALIAS(__wrap_mem_memset, __wrap_memset);
ALIAS(__asan_memset, __wrap_memset);
