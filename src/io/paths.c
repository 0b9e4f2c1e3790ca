#include "paths.h"

#include "message.h"

static char *find(const char *when_built, const char *when_installed, const char *name) {
  g_autoptr(GError) error = NULL;
  g_autofree char *executable = g_file_read_link("/proc/self/exe", &error);
  if (!executable) {
    fail("%s", error->message);
    return NULL;
  }
  g_autofree char *home = g_path_get_dirname(executable);
  const char *folders[] = {when_built, when_installed};
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
    g_autofree char *relative = g_build_filename(folders[i], name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, home);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
      return g_steal_pointer(&path);
  }
  fail("the installation is incomplete: %s/%s/%s is missing", home, when_installed, name);
  return NULL;
}

char *paths_data(const char *name) {
  return find("share/snug", SNUG_BIN_TO_DATA, name);
}

char *paths_library(const char *name) {
  return find(".", SNUG_BIN_TO_LIB, name);
}

char *paths_private_library(const char *name) {
  return find(".", SNUG_BIN_TO_LIB "/snug", name);
}
