#include "mirror.h"

#include "object.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

/* The file is sparse, and gets its disk space in such steps: a multiple of every page size. */
#define MIRROR_STEP (64 * KIB)

static struct {
  struct profile_header *file; /* or NULL */
  size_t reserved;
  char path[PATH_MAX];
  char *name; /* the place in `path` after the folder; NULL if there is to be no file */
} mirror SAMPLER_ONLY;

static char *append_decimal(char *end, size_t number) {
  size_t scale = 1;
  while (number / scale >= 10)
    scale *= 10;
  for (; scale; scale /= 10)
    *end++ = (char)('0' + number / scale % 10);
  return end;
}

static void mirror_close(void) {
  if (mirror.file)
    os_unmap(mirror.file, PROFILE_MAX_SIZE);
  mirror.file = NULL;
  mirror.reserved = 0;
}

/* The name is PID.COUNT.snugprof, where the count rises with each exec. */
static bool mirror_create(const struct profile_header *profile) {
  void *file = NULL;
  for (size_t count = 0, is_taken = true; is_taken; count++) {
    char *end = append_decimal(mirror.name, profile->process);
    *end++ = '.';
    memcpy(append_decimal(end, count), "." PROFILE_MAGIC, sizeof "." PROFILE_MAGIC);
    is_taken = os_map_new_file(mirror.path, PROFILE_MAX_SIZE, &file) == EEXIST;
  }
  mirror.file = file;
  mirror_write(profile, profile, profile->size);
  return mirror.file;
}

bool mirror_open(struct profile_header *profile, const char *folder) {
  enum { LONGEST_NAME = 64 };
  if (*folder != '/') /* the program may change its working folder before it forks */
    os_read_link("/proc/self/cwd", mirror.path, sizeof mirror.path);
  size_t start = strlen(mirror.path), length = strlen(folder);
  if (start + length + LONGEST_NAME < sizeof mirror.path) {
    if (start)
      mirror.path[start++] = '/';
    mirror.name = (char *)memcpy(mirror.path + start, folder, length) + length;
    *mirror.name++ = '/';
    if (mirror_create(profile))
      return true;
  }
  memset(&mirror, 0, sizeof mirror);
  return false;
}

void mirror_follow_fork(struct profile_header *profile) {
  uint32_t process = mirror.name ? (uint32_t)os_process() : profile->process;
  if (process == profile->process)
    return;
  profile->process = process;
  mirror_close();
  mirror_create(profile);
}

void mirror_write(const struct profile_header *profile, const void *part, size_t size) {
  size_t offset = (size_t)((const char *)part - (const char *)profile);
  if (mirror.file && offset + size > mirror.reserved) {
    size_t more = round_up(offset + size, MIRROR_STEP) - mirror.reserved;
    if (os_reserve_file_pages((char *)mirror.file + mirror.reserved, more)) {
      mirror.reserved += more;
    } else {
      if (mirror.reserved)
        mirror.file->is_cut_short = true;
      mirror_close();
    }
  }
  if (mirror.file)
    memcpy((char *)mirror.file + offset, part, size);
}
