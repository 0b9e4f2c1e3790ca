#include "cache.h"

#include "io/folder.h"

#include <glib/gstdio.h>

static void add_text(GChecksum *sum, const char *text) {
  g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_program(GChecksum *sum, const char *program) {
  g_autofree char *path = g_find_program_in_path(program);
  GStatBuf status;
  if (!path || g_stat(path, &status) != 0)
    return;
  int64_t stamp[] = {status.st_size, status.st_mtime};
  g_checksum_update(sum, (const guchar *)stamp, sizeof stamp);
}

static void add_folder(GChecksum *sum, const char *folder) {
  g_autoptr(GPtrArray) entries = folder_list(folder, NULL);
  for (unsigned i = 0; i < entries->len; i++) {
    g_autofree char *text = NULL;
    if (g_file_get_contents(entries->pdata[i], &text, NULL, NULL))
      add_text(sum, text);
  }
}

char *cache_entry(const char *const *command, const char *const *folders) {
  g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
  add_program(sum, command[0]);
  for (; *command; command++)
    add_text(sum, *command);
  for (; *folders; folders++)
    add_folder(sum, *folders);
  return g_build_filename(g_get_user_cache_dir(), "snug", g_checksum_get_string(sum), NULL);
}

bool cache_copy(const char *from, const char *to) {
  g_autofree char *bytes = NULL, *folder = g_path_get_dirname(to);
  gsize size;
  return g_file_get_contents(from, &bytes, &size, NULL) && size > 0 &&
         g_mkdir_with_parents(folder, 0700) == 0 &&
         g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0700,
                                  NULL);
}
