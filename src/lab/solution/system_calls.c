#include "system_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

/* These act only on the process itself, on what it has open, or on paths that Landlock guards. */
static const char for_all[] =
    "read write readv writev pread64 pwrite64 lseek _llseek close dup dup2 dup3 ftruncate "
    "ftruncate64 fstat fstat64 stat stat64 lstat newfstatat fstatat64 statx access faccessat "
    "faccessat2 readlink readlinkat getcwd getdents64 unlink unlinkat execve exit exit_group "
    "brk mmap mmap2 munmap mremap mprotect madvise futex futex_time64 sched_yield "
    "rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack restart_syscall setitimer "
    "alarm pause nanosleep clock_nanosleep clock_gettime clock_gettime64 gettimeofday time times "
    "getrusage getrlimit ugetrlimit getpid gettid getuid geteuid getgid getegid getrandom uname "
    "sysinfo arch_prctl set_thread_area set_tid_address set_robust_list rseq";

static const char for_compilers[] =
    "clone fork vfork wait4 waitid pipe pipe2 rename renameat umask";

static void allow_named(scmp_filter_ctx filter, const char *names) {
  g_auto(GStrv) each = g_strsplit(names, " ", -1);
  for (char **name = each; *name; name++)
    seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(*name), 0);
}

static void allow_if(scmp_filter_ctx filter, int call, unsigned argument, scmp_datum_t mask,
                     scmp_datum_t value) {
  seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 1,
                   SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value));
}

/* Landlock's first versions let a file be truncated by opening it for reading. */
static void allow_opening(scmp_filter_ctx filter, int call, unsigned flags_argument) {
  allow_if(filter, call, flags_argument, O_TRUNC, 0);
  allow_if(filter, call, flags_argument, O_ACCMODE, O_WRONLY);
  allow_if(filter, call, flags_argument, O_ACCMODE, O_RDWR);
}

static void add_rules(scmp_filter_ctx filter, bool is_compiler) {
  if (seccomp_arch_native() == SCMP_ARCH_X86_64)
    seccomp_arch_add(filter, SCMP_ARCH_X86);
  allow_named(filter, for_all);
  if (is_compiler)
    allow_named(filter, for_compilers);
  allow_opening(filter, SCMP_SYS(open), 1);
  allow_opening(filter, SCMP_SYS(openat), 2);
  /* Its own limits, and the commands up to F_GETFL: later ones can signal another process. */
  allow_if(filter, SCMP_SYS(prlimit64), 0, UINT32_MAX, 0);
  allow_if(filter, SCMP_SYS(fcntl), 1, UINT32_MAX - F_GETFL, 0);
  allow_if(filter, SCMP_SYS(fcntl64), 1, UINT32_MAX - F_GETFL, 0);
  /* This is how abort signals its own process. The runner takes the SIGSYS for an abort. */
  seccomp_rule_add(filter, SCMP_ACT_TRAP, SCMP_SYS(tgkill), 0);
}

/* libseccomp allocates as it loads a filter, which a child of a threaded process must not do. So
 * the program is made beforehand. */
static struct sock_fprog make_program(bool is_compiler) {
  struct sock_fprog program = {0};
  scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));
  add_rules(filter, is_compiler);
  int file = memfd_create("filter", MFD_CLOEXEC);
  if (seccomp_export_bpf(filter, file) == 0) {
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    program.filter = g_malloc(size);
    if (pread(file, program.filter, size, 0) == (ssize_t)size)
      program.len = (unsigned short)(size / sizeof *program.filter);
  }
  close(file);
  seccomp_release(filter);
  return program;
}

const struct sock_fprog *system_calls_filter(bool is_compiler) {
  static struct sock_fprog programs[2];
  static GMutex lock;
  g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  if (!programs[is_compiler].filter)
    programs[is_compiler] = make_program(is_compiler);
  return programs[is_compiler].len ? &programs[is_compiler] : NULL;
}
