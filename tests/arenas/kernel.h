/* Stands between created heaps and the kernel, in place of src/os/syscall.c. */
#ifndef SNUG_TESTS_ARENAS_KERNEL_H
#define SNUG_TESTS_ARENAS_KERNEL_H

#include <stdbool.h>
#include <stddef.h>

extern struct kernel {
  _Atomic size_t calls;
  _Atomic size_t mapped;     /* bytes */
  size_t fail_from, fail_to; /* the calls with these numbers fail, but for munmap and close */
  bool ignores_hints;        /* as if every place that a heap asks for were taken */
} kernel;

#endif
