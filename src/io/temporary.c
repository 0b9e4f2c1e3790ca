#include "temporary.h"

#include "cleanup.h"

#include <stdlib.h>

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

const char *temporary_folder(GError **error) {
  static GMutex lock;
  g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  if (!temporary)
    make_temporary(error);
  return temporary;
}
