#include "os.h"

#include "../os/syscall.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

/* From <linux/futex.h>, which not every C library ships. */
enum { PRIVATE_WAIT = 128, PRIVATE_WAKE = 129 };

uintptr_t os_secret;

void os_init(void) {
  os_find_page_size();
  /* Without the kernel's entropy there is still that of the stack's address. */
  if (CALL(getrandom, (uintptr_t)&os_secret, sizeof os_secret, GRND_NONBLOCK) != sizeof os_secret)
    os_secret = (uintptr_t)__builtin_frame_address(0) * 0x9e3779b97f4a7c15U;
}

long os_process(void) {
  return CALL(getpid, 0);
}

size_t os_machine_memory(void) {
  struct sysinfo machine = {0};
  CALL(sysinfo, (uintptr_t)&machine);
  return machine.totalram * machine.mem_unit;
}

size_t os_cores(void) {
  static uint64_t seen[16];
  uint64_t own[16] = {0};
  if (CALL(sched_getaffinity, 0, sizeof own, (uintptr_t)own) < 0)
    return 8 * sizeof own;
  size_t cores = 0;
  for (size_t each = 0; each < 16; each++)
    cores += (size_t)__builtin_popcountll(seen[each] |= own[each]);
  return cores;
}

bool os_wait(_Atomic uint32_t *state, uint32_t value, size_t nanoseconds) {
  struct timespec most = {(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
  long result =
      CALL(futex, (uintptr_t)state, PRIVATE_WAIT, value, nanoseconds ? (uintptr_t)&most : 0);
  return result != -ETIMEDOUT && result != -EINTR;
}

void os_wake(_Atomic uint32_t *state, int threads) {
  CALL(futex, (uintptr_t)state, PRIVATE_WAKE, (uintptr_t)threads);
}

void os_read_file(const char *path, char *text, size_t size) {
  long file = os_open_to_read(path), got = CALL(read, (uintptr_t)file, (uintptr_t)text, size - 1);
  text[got < 0 ? 0 : got] = '\0';
  os_close(file);
}

void os_read_link(const char *path, char *text, size_t size) {
  long got = CALL(readlinkat, (uintptr_t)AT_FDCWD, (uintptr_t)path, (uintptr_t)text, size - 1);
  text[got < 0 ? 0 : got] = '\0';
}

int os_map_new_file(const char *path, size_t size, void **memory) {
  struct rlimit limit = {0};
  if (!CALL(prlimit64, 0, RLIMIT_FSIZE, 0, (uintptr_t)&limit) && limit.rlim_cur < size)
    return EFBIG; /* to try would raise SIGXFSZ */
  long file = CALL(openat, (uintptr_t)AT_FDCWD, (uintptr_t)path,
                   O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  long result = file < 0 ? file : CALL(ftruncate, (uintptr_t)file, size);
  if (!result)
    result = CALL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, (uintptr_t)file, 0);
  os_close(file);
  /* Or the kernel would read ahead, and fill the page cache with the file's zeros. */
  if ((*memory = as_memory(result)))
    CALL(madvise, (uintptr_t)*memory, size, MADV_RANDOM);
  return result < 0 ? (int)-result : 0;
}

bool os_reserve_file_pages(void *address, size_t size) {
  long result = CALL(madvise, (uintptr_t)address, size, POPULATE_WRITE);
  return !result || result == -EINVAL; /* Linux before 5.14 cannot tell */
}

uint64_t os_nanoseconds(void) {
  struct timespec now = {0};
  CALL(clock_gettime, CLOCK_MONOTONIC, (uintptr_t)&now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static int spare_error = -1;
static struct stat spare_identity;

void os_keep_error(void) {
  enum { ABOVE_THE_USUAL = 200 };
  int saved = errno;
  if (!fstat(STDERR_FILENO, &spare_identity))
    spare_error = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, ABOVE_THE_USUAL);
  errno = saved;
}

/* The program may have closed the spare too, and opened a file of its own there. */
static bool spare_is_intact(void) {
  struct stat now;
  return spare_error >= 0 && !fstat(spare_error, &now) && now.st_dev == spare_identity.st_dev &&
         now.st_ino == spare_identity.st_ino;
}

void os_write_error(const char *text, size_t size) {
  if (CALL(write, STDERR_FILENO, (uintptr_t)text, size) == -EBADF && spare_is_intact())
    CALL(write, (uintptr_t)spare_error, (uintptr_t)text, size);
}
