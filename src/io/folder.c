#include "folder.h"

#include <string.h>

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *folder_list(const char *path, GError **error) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) folder = g_dir_open(path, 0, error);
  for (const char *name; folder && (name = g_dir_read_name(folder));)
    if (name[0] != '.')
      g_ptr_array_add(paths, g_build_filename(path, name, NULL));
  g_ptr_array_sort(paths, compare_paths);
  return paths;
}
