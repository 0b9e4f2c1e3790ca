#include "kernel.h"

#include "scenario.h"

#include <elf.h>
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static _Atomic size_t calls, failures, matched;
static size_t first_failing, failing_count;
static unsigned failing_kinds;
static bool ignores_advice, is_paced;
static size_t pace, paced_now;

void kernel_fail(unsigned kinds, size_t passing, size_t failing) {
  failing_kinds = kinds;
  first_failing = passing;
  failing_count = failing;
  matched = 0;
}

void kernel_ignore_advice(void) {
  ignores_advice = true;
}

void kernel_set_pace(size_t nanoseconds) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  paced_now = (size_t)now.tv_sec * 1000000000 + (size_t)now.tv_nsec;
  pace = nanoseconds;
  is_paced = true;
}

size_t kernel_calls(void) {
  return calls;
}

size_t kernel_failures(void) {
  return failures;
}

size_t kernel_page(void) {
  return getauxval(AT_PAGESZ);
}

static size_t whole_pages(size_t size) {
  return (size + kernel_page() - 1) / kernel_page() * kernel_page();
}

static bool fails(unsigned kind, const void *address) {
  CHECK((uintptr_t)address % kernel_page() == 0);
  calls++;
  if (!(kind & failing_kinds))
    return false;
  size_t number = matched++;
  if (number < first_failing || number - first_failing >= failing_count)
    return false;
  failures++;
  errno = ENOMEM;
  return true;
}

#ifdef FAKE_PAGE
unsigned long getauxval(unsigned long type) {
  return type == AT_PAGESZ ? FAKE_PAGE : 0;
}
#endif

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's differ */

#ifdef FAKE_CORES
int sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores) {
  (void)process;
  memset(cores, 0, size);
  memset(cores, 0xff, FAKE_CORES / 8);
  return 0;
}
#endif

/* The real kernel's pages may be smaller, so this maps more and keeps an aligned part. */
static char *map_pages(void *hint, size_t size, int protection, int flags) {
  char *memory = (char *)syscall(SYS_mmap, hint, size, protection, flags, -1, 0L);
  if (memory == MAP_FAILED || (uintptr_t)memory % kernel_page() == 0)
    return memory;
  syscall(SYS_munmap, memory, size);
  memory = (char *)syscall(SYS_mmap, NULL, size + kernel_page(), protection, flags, -1, 0L);
  if (memory == MAP_FAILED)
    return memory;
  size_t before = whole_pages((size_t)memory) - (size_t)memory;
  syscall(SYS_munmap, memory, before);
  syscall(SYS_munmap, memory + before + size, kernel_page() - before);
  return memory + before;
}

void *mmap(void *hint, size_t size, int protection, int flags, int file, off_t offset) {
  CHECK(file == -1 && !offset);
  return fails(MMAP, hint) ? MAP_FAILED : map_pages(hint, whole_pages(size), protection, flags);
}

int munmap(void *address, size_t size) {
  return fails(MUNMAP, address) ? -1 : (int)syscall(SYS_munmap, address, whole_pages(size));
}

void *mremap(void *address, size_t size, size_t new_size, int flags, ...) {
  if (fails(MREMAP, address))
    return MAP_FAILED;
  size = whole_pages(size);
  new_size = whole_pages(new_size);
  void *target = NULL;
  if (new_size > size && kernel_page() != (size_t)getpagesize()) {
    if ((target = map_pages(NULL, new_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS)) == MAP_FAILED)
      return MAP_FAILED;
    flags |= MREMAP_FIXED;
  }
  return (void *)syscall(SYS_mremap, address, size, new_size, flags, target);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
  if (!is_paced)
    return (int)syscall(SYS_clock_gettime, clock, now);
  paced_now += pace;
  *now = (struct timespec){(time_t)(paced_now / 1000000000), (long)(paced_now % 1000000000)};
  return 0;
}

int madvise(void *address, size_t size, int advice) {
  if (fails(MADVISE, address))
    return -1;
  return ignores_advice ? 0 : (int)syscall(SYS_madvise, address, whole_pages(size), advice);
}

int mincore(void *address, size_t size, unsigned char *present) {
  if (fails(MINCORE, address))
    return -1;
  if (kernel_page() == (size_t)getpagesize())
    return (int)syscall(SYS_mincore, address, size, present);
  for (size_t at = 0; at < size; at += kernel_page()) {
    unsigned char parts[16] = {0};
    if (syscall(SYS_mincore, (char *)address + at, kernel_page(), parts))
      return -1;
    *present++ = memchr(parts, 1, sizeof parts) != NULL;
  }
  return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
