#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* for MAP_ANONYMOUS, under whatever flags a course compiles with */
#endif

#include "memlib.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The later drivers' limit. */
#define DEFAULT_LIMIT ((size_t)100 << 20)

/* Address space that faults, on each side of the heap: more catches wilder pointers. The heap
 * always starts at a multiple of this. */
#define GUARD_SIZE ((size_t)1 << 20)

/* Both guards, and room to align the start. */
#define MAPPING_EXTRA (3 * GUARD_SIZE)

static struct {
  char *mapping, *start;
  size_t size, limit;
  intptr_t refused;
} heap;

/* What mem_sbrk has added to the process's break, and where it left that. */
static struct {
  int is_on;
  intptr_t bytes;
  char *end;
} charge;

/* The drivers never lower the break. Doing so takes time, so it waits until this much is added. */
#define MAX_CHARGE ((intptr_t)256 << 20)

/* The region heap's addresses have 32 bits, so no block is aligned to more than this. */
#define MAX_START_ALIGNMENT ((size_t)1 << 31)

static char *reserve(uintptr_t address, size_t size) {
  return mmap((void *)address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

/* A free address that is aligned at least as strictly as any block of the heap can be, or 0 if the
 * address space is too tight. Buddies and aligned requests then fall at the same offsets in every
 * run, wherever the system puts the mapping. */
static uintptr_t find_aligned_start(size_t limit) {
  size_t alignment = GUARD_SIZE;
  while (alignment < limit && alignment < MAX_START_ALIGNMENT)
    alignment *= 2;
  size_t size = limit + MAPPING_EXTRA + alignment;
  char *range = size > alignment ? reserve(0, size) : MAP_FAILED;
  if (range == MAP_FAILED)
    return 0;
  munmap(range, size);
  return ((uintptr_t)range + GUARD_SIZE + alignment - 1) & -alignment;
}

int memlib_open(size_t limit) {
  return memlib_open_at(0, limit);
}

int memlib_open_at(uintptr_t address, size_t limit) {
  mem_deinit();
  if (limit > SIZE_MAX - MAPPING_EXTRA) {
    errno = ENOMEM;
    return -1;
  }
  if (!address)
    address = find_aligned_start(limit);
  char *mapping = reserve(address ? address - GUARD_SIZE : 0, limit + MAPPING_EXTRA);
  if (mapping == MAP_FAILED)
    return -1;
  heap.mapping = mapping;
  heap.start = mapping + GUARD_SIZE + -(uintptr_t)mapping % GUARD_SIZE;
  heap.limit = limit;
  if (mprotect(heap.start, limit, PROT_READ | PROT_WRITE) == 0)
    return 0;
  mem_deinit();
  return -1;
}

#ifdef MEMLIB_BEFORE_MODERN
void mem_init(void) {
#else
void mem_init(bool sparse) {
  (void)sparse;
#endif
  /* Some solutions call this from mm_init: they keep the place and limit that the driver chose. */
  if (memlib_open_at((uintptr_t)heap.start, heap.start ? heap.limit : DEFAULT_LIMIT) != 0) {
    perror("mem_init");
    exit(EXIT_FAILURE);
  }
}

void mem_deinit(void) {
  if (heap.mapping)
    munmap(heap.mapping, heap.limit + MAPPING_EXTRA);
  memset(&heap, 0, sizeof heap);
}

/* If malloc has moved the break since, the bytes below its own stay where they are. */
static void refund_growth(void) {
  if (charge.bytes && sbrk(0) == charge.end)
    sbrk(-charge.bytes);
  charge.bytes = 0;
}

static void charge_growth(intptr_t increment) {
  char *start = sbrk(increment);
  if (start == (void *)-1)
    return;
  charge.bytes = (start == charge.end ? charge.bytes : 0) + increment;
  charge.end = start + increment;
}

void memlib_charge_growth(int is_charged) {
  refund_growth();
  charge.is_on = is_charged;
}

void *mem_sbrk(mem_increment increment) {
  if (increment < 0 || (size_t)increment > heap.limit - heap.size) {
    heap.refused = increment;
    errno = ENOMEM;
    return (void *)-1;
  }
  if (charge.is_on)
    charge_growth(increment);
  char *old_end = heap.start + heap.size;
  heap.size += (size_t)increment;
  return old_end;
}

void mem_reset_brk(void) {
  if (charge.bytes > MAX_CHARGE)
    refund_growth();
  heap.size = 0;
  heap.refused = 0;
}

void *mem_heap_lo(void) {
  return heap.start;
}

void *mem_heap_hi(void) {
  return heap.start + heap.size - 1;
}

size_t mem_heapsize(void) {
  return heap.size;
}

size_t mem_pagesize(void) {
  return (size_t)sysconf(_SC_PAGESIZE);
}

size_t memlib_limit(void) {
  return heap.limit;
}

intptr_t memlib_refused(void) {
  return heap.refused;
}

/* Where the low `length` bytes of a value lie. */
static char *low_bytes(uint64_t *value, size_t length) {
  return (char *)value + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof *value - length : 0);
}

uint64_t mem_read(const void *address, size_t length) {
  uint64_t value = 0;
  memcpy(low_bytes(&value, length), address, length);
  return value;
}

void mem_write(void *address, uint64_t value, size_t length) {
  memcpy(address, low_bytes(&value, length), length);
}

void *mem_memcpy(void *to, const void *from, size_t count) {
  return memcpy(to, from, count);
}

void *mem_memset(void *to, int byte, size_t count) {
  return memset(to, byte, count);
}
