#include "target.h"

#include "io/message.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* A larger writable mapping of a file is a database or the like, and is not searched. */
#define LARGEST_DATA (UINT64_C(256) << 20)

bool target_read(const target *self, uint64_t address, void *buffer, size_t size) {
  if (pread(self->memory, buffer, size, (off_t)address) == (ssize_t)size)
    return true;
  memset(buffer, 0, size);
  return false;
}

uint64_t target_word(const target *self, uint64_t address) {
  uint64_t word;
  target_read(self, address, &word, sizeof word);
  return word;
}

bool target_is_running(const target *self) {
  return target_word(self, self->heap.self + offsetof(struct descriptor, self)) == self->heap.self;
}

uint64_t target_resident(const target *self, uint64_t address, uint64_t size) {
  uint64_t page_size = (uint64_t)getpagesize(), entries[4096], present = 0;
  for (uint64_t page = address / page_size, end = page + size / page_size; page < end;) {
    ssize_t got =
        pread(self->pagemap, entries, MIN(8 * (end - page), sizeof entries), (off_t)(8 * page));
    if (got < 8)
      break;
    for (ssize_t i = 0; i < got / 8; i++, page++)
      present += entries[i] >> 63;
  }
  return present * page_size;
}

static char *proc_path(int process, const char *name) {
  return g_strdup_printf("/proc/%d/%s", process, name);
}

char *target_file(const target *self, const char *name, size_t *size) {
  g_autofree char *path = proc_path(self->process, name);
  char *text = NULL;
  return g_file_get_contents(path, &text, size, NULL) ? text : g_strdup("");
}

static int open_proc(int process, const char *name) {
  g_autofree char *path = proc_path(process, name);
  return open(path, O_RDONLY | O_CLOEXEC);
}

/* The rules are in ptrace(2), under "Ptrace access mode checking". */
static void explain_refusal(int process) {
  g_autofree char *folder = proc_path(process, ""), *memory = proc_path(process, "mem");
  g_autofree char *scope = NULL;
  g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &scope, NULL, NULL);
  struct stat owner = {0}, memory_owner = {0};
  stat(folder, &owner);
  stat(memory, &memory_owner);
  const char *reason = "it has more privileges, or a security module forbids it";
  if (owner.st_uid != geteuid())
    reason = "it belongs to another user";
  else if (memory_owner.st_uid != geteuid())
    reason = "it has changed its user, or has made itself not dumpable";
  else if (scope && *scope != '0')
    reason = "the sysctl kernel.yama.ptrace_scope is not 0";
  fail("may not read process %d: %s. That takes the capability CAP_SYS_PTRACE: use sudo, or in a "
       "container --cap-add SYS_PTRACE",
       process, reason);
}

static bool search_mapping(target *self, uint64_t start, uint64_t size) {
  g_autofree char *data = g_malloc(size);
  target_read(self, start, data, size);
  for (size_t at = 0; at + sizeof self->heap <= size; at += sizeof(uintptr_t)) {
    const struct descriptor *found = (const void *)(data + at);
    if (memcmp(found->magic, DESCRIPTOR_MAGIC, sizeof found->magic) == 0 &&
        found->self == start + at) {
      self->heap = *found;
      return true;
    }
  }
  return false;
}

/* Searches the writable data of the files whose names hold `hint`. */
static bool find_descriptor(target *self, const char *hint) {
  g_autofree char *maps = target_file(self, "maps", NULL);
  g_auto(GStrv) lines = g_strsplit(maps, "\n", 0);
  for (char **line = lines; *line; line++) {
    char *rest;
    uint64_t start = g_ascii_strtoull(*line, &rest, 16);
    uint64_t size = *rest ? g_ascii_strtoull(rest + 1, &rest, 16) - start : 0;
    if (g_str_has_prefix(rest, " rw-p") && strstr(rest, hint) && !strstr(rest, " /dev/") &&
        size <= LARGEST_DATA && search_mapping(self, start, size))
      return true;
  }
  return false;
}

target *target_open(int process) {
  target *self = g_new0(target, 1);
  self->process = process;
  self->pagemap = open_proc(process, "pagemap");
  self->memory = open_proc(process, "mem");
  if (self->memory < 0 && (errno == EACCES || errno == EPERM))
    explain_refusal(process);
  else if (self->memory < 0)
    fail("there is no process %d that can be read: %s", process, g_strerror(errno));
  else if (!find_descriptor(self, "libsnugmalloc") && !find_descriptor(self, " /"))
    fail("process %d does not run on snug's malloc; start it with 'snug run', or with "
         "libsnugmalloc.so in LD_PRELOAD",
         process);
  else if (self->heap.version != DESCRIPTOR_VERSION)
    fail("process %d has another version of snug's malloc; use the snug that came with it",
         process);
  else
    return self;
  target_free(self);
  return NULL;
}

void target_free(target *self) {
  if (self->memory >= 0)
    close(self->memory);
  if (self->pagemap >= 0)
    close(self->pagemap);
  g_free(self);
}
