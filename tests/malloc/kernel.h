/* Stands between the drop-in and the kernel, in place of src/os/syscall.c: it shows the system
 * calls to a scenario, makes them fail, and allows only those of systemd's set @system-service.
 *
 * Compiled with FAKE_PAGE, it acts as a kernel with pages of that size; with FAKE_CORES, as a
 * machine with that many cores. Files are opened under the folder $FAKE_ROOT, if that is set. */
#ifndef SNUG_TESTS_MALLOC_KERNEL_H
#define SNUG_TESTS_MALLOC_KERNEL_H

#include <stddef.h>
#include <stdint.h>

enum { MMAP = 1, MUNMAP = 2, MREMAP = 4, MADVISE = 8, OPEN = 16, ANY_CALL = 31 };

/* Of the calls of these kinds from now on, lets `passing` through and fails the next `failing`. */
void kernel_fail(unsigned kinds, size_t passing, size_t failing);
size_t kernel_failures(void);

/* Makes madvise report success and do nothing, as some emulators' does. */
void kernel_ignore_advice(void);
void kernel_set_cores(size_t cores);

/* Calls `watcher`, unless that is NULL, before each system call. */
void kernel_watch(void (*watcher)(long number, const uintptr_t arguments[6]));

#endif
