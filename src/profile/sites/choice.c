#include "choice.h"

#include "profile.h"

#include "io/folder.h"
#include "io/message.h"
#include "io/text.h"

enum { NOTED_OTHERS = 3 };

typedef struct candidate {
  const char *path, *command;
  double peak, weight;
} candidate;

static int compare_candidates(const void *first, const void *second) {
  double a = ((const candidate *)first)->weight, b = ((const candidate *)second)->weight;
  return (a < b) - (a > b);
}

/* A process may be killed, or find the disk full, before it has written anything. */
static bool is_blank(const char *path) {
  FILE *file = fopen(path, "rbe");
  if (!file)
    return false;
  int first = fgetc(file);
  fclose(file);
  return first <= 0;
}

char *choose_profile(const char *folder, pid_t process) {
  g_autoptr(GPtrArray) paths = folder_list(folder, NULL);
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(candidate));
  for (unsigned i = 0; paths && i < paths->len; i++) {
    const char *path = paths->pdata[i];
    if (!g_str_has_suffix(path, "." PROFILE_MAGIC) || is_blank(path))
      continue;
    g_autoptr(heap_profile) profile = profile_load(path, NULL);
    if (!profile)
      continue;
    double peak = profile->totals[MEASURE_PEAK].bytes;
    candidate added = {path, call_frame_text(profile->command), peak,
                       profile->header.process == (uint32_t)process ? 2 * peak + 1 : peak};
    g_array_append_val(found, added);
  }
  g_array_sort(found, compare_candidates);
  for (unsigned i = 1; i < MIN(found->len, 1 + NOTED_OTHERS); i++) {
    const candidate *other = &g_array_index(found, candidate, i);
    g_autofree char *size = text_size(other->peak), *name = g_path_get_basename(other->path);
    if (other->peak >= g_array_index(found, candidate, 0).peak / 10 && other->peak > 0)
      note("not shown: %s, with a peak of %s: %.60s", name, size, other->command);
  }
  return found->len ? g_strdup(g_array_index(found, candidate, 0).path) : NULL;
}
