#include "os.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* From <linux/futex.h> and <linux/mman.h>, which not every C library ships. */
enum { PRIVATE_WAIT = 128, PRIVATE_WAKE = 129, POPULATE_WRITE = 23 };

uint32_t os_page_shift;
uintptr_t os_secret;

void os_init(void) {
  KEEP_ERRNO;
  os_page_shift = lowest_bit(getauxval(AT_PAGESZ));
  /* Without the kernel's entropy there is still that of the stack's address. */
  if (getrandom(&os_secret, sizeof os_secret, GRND_NONBLOCK) != sizeof os_secret)
    os_secret = (uintptr_t)&saved_errno * 0x9e3779b97f4a7c15U;
}

unsigned os_cores(void) {
  KEEP_ERRNO;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) ? CPU_SETSIZE : (unsigned)CPU_COUNT(&cores);
}

uint64_t os_nanoseconds(void) {
  KEEP_ERRNO;
  struct timespec now = {0, 0};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *map_near(void *hint, size_t size) {
  KEEP_ERRNO;
  void *memory = mmap(hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void *os_map(size_t size) {
  return map_near(NULL, size);
}

void *os_map_aligned(size_t size, size_t alignment) {
  size_t extra = alignment > os_page() ? alignment - os_page() : 0;
  char *memory = size + extra < size ? NULL : os_map(size + extra);
  if (!memory)
    return NULL;
  size_t before = (0 - (uintptr_t)memory) & (alignment - 1);
  if (before)
    os_unmap(memory, before);
  if (before < extra)
    os_unmap(memory + before + size, extra - before);
  return memory + before;
}

bool os_map_at(void *address, size_t size) {
  /* A hint, which the kernel follows if the range is free. */
  void *memory = map_near(address, size);
  if (memory == address)
    os_allow_huge_pages(address, size, false);
  else if (memory)
    os_unmap(memory, size);
  return memory == address;
}

void *os_remap(void *address, size_t size, size_t new_size) {
  KEEP_ERRNO;
  void *memory = mremap(address, size, new_size, MREMAP_MAYMOVE);
  return memory == MAP_FAILED ? NULL : memory;
}

bool os_unmap(void *address, size_t size) {
  KEEP_ERRNO;
  return !munmap(address, size);
}

static bool advise(void *address, size_t size, int advice) {
  KEEP_ERRNO;
  return !madvise(address, size, advice);
}

bool os_purge(void *address, size_t size) {
  /* Some emulators accept the advice and do nothing, so it is tried until it has worked once. */
  static _Atomic bool works;
  if (relaxed_load(&works))
    return advise(address, size, MADV_DONTNEED);
  volatile char *witness = address;
  *witness = 1;
  if (!advise(address, size, MADV_DONTNEED) || *witness)
    return false;
  relaxed_store(&works, true);
  return true;
}

bool os_populate(void *address, size_t size) {
  return advise(address, size, POPULATE_WRITE);
}

void os_allow_huge_pages(void *address, size_t size, bool allow) {
  advise(address, size, allow ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

size_t os_resident(void *address, size_t size) {
  KEEP_ERRNO;
  unsigned char present[2048];
  size_t resident = 0;
  for (size_t at = 0, step; at < size; at += step) {
    step = at_most(size - at, sizeof present << os_page_shift);
    if (mincore((char *)address + at, step, present))
      continue;
    for (size_t page = 0; page < step >> os_page_shift; page++)
      resident += present[page] & 1;
  }
  return resident << os_page_shift;
}

void os_wait(_Atomic uint32_t *state, uint32_t value) {
  KEEP_ERRNO;
  syscall(SYS_futex, state, PRIVATE_WAIT, value, NULL);
}

void os_wake(_Atomic uint32_t *state) {
  KEEP_ERRNO;
  syscall(SYS_futex, state, PRIVATE_WAKE, 1);
}

static int spare_error = -1;
static struct stat spare_identity;

void os_keep_error(void) {
  enum { ABOVE_THE_USUAL = 200 };
  KEEP_ERRNO;
  if (!fstat(STDERR_FILENO, &spare_identity))
    spare_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, ABOVE_THE_USUAL);
}

/* The program may have closed the spare too, and opened a file of its own there. */
static bool spare_is_intact(void) {
  struct stat now;
  return !fstat(spare_error, &now) && now.st_dev == spare_identity.st_dev &&
         now.st_ino == spare_identity.st_ino;
}

void os_write_error(const char *text, size_t size) {
  KEEP_ERRNO;
  /* Not write(), at which a thread can be cancelled. */
  if (syscall(SYS_write, STDERR_FILENO, text, size) < 0 && errno == EBADF && spare_is_intact())
    syscall(SYS_write, spare_error, text, size);
}
