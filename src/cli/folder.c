#include "folder.h"

#include "cleanup.h"

#include <stdlib.h>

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

static char *temporary;

static void remove_temporary(void) {
  cleanup_remove_path(temporary);
}

static void make_temporary(GError **error) {
  g_autofree char *made = g_dir_make_tmp("snug-XXXXXX", error);
  if (!made) {
    g_prefix_error(error, "cannot make a folder in %s: ", g_get_tmp_dir());
    return;
  }
  temporary = g_canonicalize_filename(made, NULL);
  cleanup_add_path(temporary);
  atexit(remove_temporary);
}

const char *folder_temporary(GError **error) {
  static GMutex lock;
  g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  if (!temporary)
    make_temporary(error);
  return temporary;
}
