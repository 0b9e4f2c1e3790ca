/* The malloc lab's model of memory: one heap that only grows. It serves allocators written for
 * all three generations of the lab's driver, and needs only libc.
 *
 * The generations disagree on two signatures. Define MEMLIB_BEFORE_MODERN, both here and for
 * memlib.c, to get those of the classic and 2012 drivers. */
#ifndef SNUG_TRACE_MEMLIB_H
#define SNUG_TRACE_MEMLIB_H

#include <stdint.h>
#include <unistd.h>

#ifdef MEMLIB_BEFORE_MODERN
typedef int mem_increment;
void mem_init(void);
#else
#include <stdbool.h>
typedef intptr_t mem_increment;
void mem_init(bool sparse); /* the sparse, emulated heap is not provided */
#endif

void mem_deinit(void);

/* Returns the start of `increment` more bytes. A negative increment, or one that would pass the
 * limit, gives (void *)-1 and ENOMEM. */
void *mem_sbrk(mem_increment increment);

/* Empties the heap. Its bytes keep their values. */
void mem_reset_brk(void);

void *mem_heap_lo(void); /* the first byte */
void *mem_heap_hi(void); /* the last byte */
size_t mem_heapsize(void);
size_t mem_pagesize(void);

uint64_t mem_read(const void *address, size_t length);
void mem_write(void *address, uint64_t value, size_t length);
void *mem_memcpy(void *to, const void *from, size_t count);
void *mem_memset(void *to, int byte, size_t count);

/* snug's additions, for drivers. */

/* As mem_init, for a heap of up to `limit` bytes, in place of any earlier one. It costs memory only
 * as it is used, and lies between pages that fault. Its start is aligned to its limit, rounded up
 * to a power of two, if the address space allows. Returns 0, or -1 and errno. */
int memlib_open(size_t limit);

/* The same, starting at `address`, a multiple of 1 MiB, if that range is free. */
int memlib_open_at(uintptr_t address, size_t limit);

size_t memlib_limit(void);

/* Whether mem_sbrk also moves the process's own break, as that of the later drivers does. The
 * system call is much of what they time. For a process with one thread. */
void memlib_charge_growth(int is_charged);

/* The last increment that mem_sbrk refused since the heap was emptied, or 0. */
intptr_t memlib_refused(void);

#endif
