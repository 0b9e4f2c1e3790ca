/* The way into the kernel. It passes the C library by, because a preloaded library may wrap any of
 * that one's functions, and allocate in the wrapper. */
#ifndef SNUG_SYSCALL_H
#define SNUG_SYSCALL_H

#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

/* libsnug.a shares its names with the program, so the linker sees this one under snug's prefix. */
#define raw_syscall snug_raw_syscall

/* Gives the call's result, or the negative of its error. It leaves errno alone, and a thread is
 * never cancelled in it. The tests link a definition of their own. */
long raw_syscall(long number, const uintptr_t arguments[6]);

#define CALL(name, ...) raw_syscall(SYS_##name, (const uintptr_t[6]){__VA_ARGS__})

/* From <linux/mman.h>, which not every C library ships. */
enum { ADVISE_COLD = 20, POPULATE_WRITE = 23 };

static inline char *as_memory(long result) {
  return result < 0 ? NULL : (char *)result;
}

#endif
