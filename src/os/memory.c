#include "memory.h"

#include "syscall.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* glibc exports this name for the compiler's runtime, and nobody wraps it. */
#ifdef __GLIBC__
unsigned long __getauxval(unsigned long type);
#define getauxval __getauxval
#endif

size_t os_page;

void os_find_page_size(void) {
  size_t unknown = 0;
  if (!__atomic_load_n(&os_page, __ATOMIC_ACQUIRE))
    __atomic_compare_exchange_n(&os_page, &unknown, getauxval(AT_PAGESZ), false, __ATOMIC_ACQ_REL,
                                __ATOMIC_ACQUIRE);
}

uintptr_t os_stack_address(void) {
  return getauxval(AT_RANDOM);
}

void *os_map_near(void *hint, size_t size) {
  return as_memory(CALL(mmap, (uintptr_t)hint, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, UINTPTR_MAX, 0));
}

void *os_map(size_t size, size_t alignment) {
  size_t extra = excess(alignment, os_page);
  char *memory = size + extra < size ? NULL : os_map_near(NULL, size + extra);
  if (!memory || !extra)
    return memory;
  size_t before = (0 - (uintptr_t)memory) & (alignment - 1);
  if (before)
    os_unmap(memory, before);
  if (before < extra)
    os_unmap(memory + before + size, extra - before);
  return memory + before;
}

bool os_map_at(void *address, size_t size) {
  /* The kernel follows a hint if the range is free. */
  void *memory = os_map_near(address, size);
  if (memory && memory != address)
    os_unmap(memory, size);
  return memory == address;
}

void *os_remap(void *address, size_t size, size_t new_size) {
  return as_memory(CALL(mremap, (uintptr_t)address, size, new_size, MREMAP_MAYMOVE));
}

bool os_unmap(void *address, size_t size) {
  return !CALL(munmap, (uintptr_t)address, size);
}

static bool advise(void *address, size_t size, unsigned advice) {
  return !CALL(madvise, (uintptr_t)address, size, advice);
}

bool os_purge(void *address, size_t size) {
  /* Some emulators accept the advice and do nothing, so it is tested until it has worked once. */
  static _Atomic bool works;
  if (relaxed_load(&works))
    return advise(address, size, MADV_DONTNEED);
  volatile char *witness = address;
  char before = *witness;
  *witness = 1;
  bool is_purged = advise(address, size, MADV_DONTNEED) && !*witness;
  if (is_purged)
    relaxed_store(&works, true);
  else
    *witness = before;
  return is_purged;
}

void os_discard(void *address, size_t size) {
  if (!os_unmap(address, size))
    os_purge(address, size);
}

void os_prefault(void *address, size_t size) {
  advise(address, size, POPULATE_WRITE);
}

void os_forbid_huge_pages(void *address, size_t size) {
  advise(address, size, MADV_NOHUGEPAGE);
}

void os_split_huge_page(void *page) {
  advise(page, os_page, ADVISE_COLD);
}

long os_open_to_read(const char *path) {
  return CALL(openat, (uintptr_t)AT_FDCWD, (uintptr_t)path, O_RDONLY | O_CLOEXEC);
}

void os_close(long file) {
  CALL(close, (uintptr_t)file);
}

/* mincore would be simpler, but systemd's filter kills a service that calls it. */
long os_open_page_map(void) {
  return os_open_to_read("/proc/self/pagemap");
}

size_t os_resident_by(long page_map, const void *address, size_t size) {
  uint64_t entries[256] = {0};
  long got = 0;
  size_t page = (uintptr_t)address / os_page, end = page + size / os_page;
  while (page < end && (got = CALL(pread64, (uintptr_t)page_map, (uintptr_t)entries,
                                   at_most(8 * (end - page), sizeof entries), 8 * page)) >= 8)
    for (long each = 0; each < got / 8; each++, page++)
      size -= entries[each] >> 63 ? 0 : os_page;
  return size;
}

size_t os_resident(const void *address, size_t size) {
  long page_map = os_open_page_map();
  size = os_resident_by(page_map, address, size);
  os_close(page_map);
  return size;
}
