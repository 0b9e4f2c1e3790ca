#include "kernel.h"

#include "../../src/os/syscall.h"
#include "process.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef FAKE_CORES
#define FAKE_CORES 0
#endif

static _Atomic size_t failures, matched;
static size_t first_failing, failing_count, core_count = FAKE_CORES;
static unsigned failing_kinds;
static bool ignores_advice;
static void (*watching)(long, const uintptr_t[6]);

void kernel_fail(unsigned kinds, size_t passing, size_t failing) {
  failing_kinds = kinds;
  first_failing = passing;
  failing_count = failing;
  matched = 0;
}

size_t kernel_failures(void) {
  return failures;
}

void kernel_ignore_advice(void) {
  ignores_advice = true;
}

void kernel_set_cores(size_t cores) {
  core_count = cores;
}

void kernel_watch(void (*watcher)(long number, const uintptr_t arguments[6])) {
  watching = watcher;
}

#ifdef FAKE_PAGE
unsigned long getauxval(unsigned long type);
unsigned long __getauxval(unsigned long type) __attribute__((alias("getauxval")));

unsigned long getauxval(unsigned long type) {
  return type == AT_PAGESZ ? FAKE_PAGE : 0;
}
#endif

static size_t whole_pages(size_t size) {
  return (size + page_size() - 1) / page_size() * page_size();
}

static bool fails(unsigned kind) {
  if (!(kind & failing_kinds))
    return false;
  size_t number = matched++;
  if (number < first_failing || number - first_failing >= failing_count)
    return false;
  failures++;
  return true;
}

/* The real kernel's pages may be smaller, so this maps more and keeps an aligned part. */
static long map_pages(uintptr_t hint, size_t size) {
  long access = PROT_READ | PROT_WRITE, flags = MAP_PRIVATE | MAP_ANONYMOUS;
  long memory = syscall(SYS_mmap, hint, size, access, flags, -1L, 0L);
  if (memory == -1 || (size_t)memory % page_size() == 0)
    return memory;
  syscall(SYS_munmap, memory, size);
  if ((memory = syscall(SYS_mmap, NULL, size + page_size(), access, flags, -1L, 0L)) == -1)
    return memory;
  size_t start = whole_pages((size_t)memory), before = start - (size_t)memory;
  syscall(SYS_munmap, memory, before);
  syscall(SYS_munmap, start + size, page_size() - before);
  return (long)start;
}

static long remap_pages(uintptr_t address, size_t size, size_t new_size) {
  if (new_size <= size || page_size() == (size_t)getpagesize())
    return syscall(SYS_mremap, address, size, new_size, MREMAP_MAYMOVE);
  long target = map_pages(0, new_size);
  return target == -1
             ? -1
             : syscall(SYS_mremap, address, size, new_size, MREMAP_MAYMOVE | MREMAP_FIXED, target);
}

/* A large page is present if any of the real pages in it is. */
static long read_pagemap(uintptr_t file, uint64_t *entries, size_t size, size_t offset) {
  size_t parts = page_size() / (size_t)getpagesize();
  for (size_t at = 0; at < size; at += 8, entries++) {
    uint64_t real[16];
    if (syscall(SYS_pread64, file, real, 8 * parts, (offset + at) * parts) <= 0)
      return -1;
    *entries = 0;
    for (size_t part = 0; part < parts; part++)
      *entries |= real[part];
  }
  return (long)size;
}

static long open_under_root(const char *path, uintptr_t flags) {
  char moved[4096];
  snprintf(moved, sizeof moved, "%s%s", getenv("FAKE_ROOT") ? getenv("FAKE_ROOT") : "", path);
  return syscall(SYS_openat, -1L, moved, flags);
}

static long fake_affinity(uint8_t *mask, size_t size) {
  for (size_t core = 0; core < core_count; core++)
    mask[core / 8] |= (uint8_t)(1 << core % 8);
  return (long)size;
}

static unsigned kind_of(long number) {
  static const long others[] = {SYS_getrandom,    SYS_getpid,    SYS_sysinfo,
                                SYS_futex,        SYS_read,      SYS_write,
                                SYS_pread64,      SYS_close,     SYS_sched_getaffinity,
                                SYS_readlinkat,   SYS_prlimit64, SYS_ftruncate,
                                SYS_clock_gettime};
  static const long kinds[] = {SYS_mmap, SYS_munmap, SYS_mremap, SYS_madvise, SYS_openat};
  for (unsigned each = 0; each < COUNT(kinds); each++)
    if (kinds[each] == number)
      return 1U << each;
  size_t at = 0;
  while (at < COUNT(others) && others[at] != number)
    at++;
  CHECK(at < COUNT(others));
  return 0;
}

static long forward(long number, const uintptr_t a[6]) {
  if (number == SYS_mmap)
    return map_pages(a[0], a[1]);
  if (number == SYS_mremap)
    return remap_pages(a[0], a[1], a[2]);
  if (number == SYS_madvise && ignores_advice)
    return 0;
  if (number == SYS_openat)
    return open_under_root((const char *)a[1], a[2]);
  if (number == SYS_pread64 && page_size() != (size_t)getpagesize())
    return read_pagemap(a[0], (uint64_t *)a[1], a[2], a[3]);
  if (number == SYS_sched_getaffinity && core_count)
    return fake_affinity((uint8_t *)a[2], a[1]);
  return syscall(number, a[0], number == SYS_madvise ? whole_pages(a[1]) : a[1], a[2], a[3], a[4],
                 a[5]);
}

long raw_syscall(long number, const uintptr_t arguments[6]) {
  unsigned kind = kind_of(number);
  CHECK(!(kind & ~(unsigned)OPEN) || arguments[0] % page_size() == 0);
  CHECK(!(kind & (MMAP | MUNMAP | MREMAP)) || arguments[1] % page_size() == 0);
  if (watching)
    watching(number, arguments);
  if (fails(kind))
    return -ENOMEM;
  int saved = errno;
  long result = forward(number, arguments);
  result = result == -1 ? -errno : result;
  errno = saved;
  return result;
}
