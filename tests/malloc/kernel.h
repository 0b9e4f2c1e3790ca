/* Stands between the allocator and the kernel, to count its system calls and make them fail.
 * Compiled with FAKE_PAGE, it acts as a kernel with pages of that size; with FAKE_CORES, as a
 * machine with that many cores. */
#ifndef SNUG_TESTS_MALLOC_KERNEL_H
#define SNUG_TESTS_MALLOC_KERNEL_H

#include <stddef.h>

enum { MMAP = 1, MUNMAP = 2, MREMAP = 4, MADVISE = 8, MINCORE = 16, ANY_CALL = 31 };

/* Of the calls of these kinds from now on, lets `passing` through and fails the next `failing`. */
void kernel_fail(unsigned kinds, size_t passing, size_t failing);

/* Makes madvise report success and do nothing, as some emulators' does. */
void kernel_ignore_advice(void);

/* From now on, each reading of the clock is this many nanoseconds after the last. */
void kernel_set_pace(size_t nanoseconds);

size_t kernel_calls(void);
size_t kernel_failures(void);
size_t kernel_page(void);

#endif
