#include "plant.h"

#include "unit.h"

#include <glib.h>

static char *read_layout(const char *name) {
  g_autofree char *path = g_build_filename(LAYOUTS, name, NULL);
  char *text;
  assert_true(g_file_get_contents(path, &text, NULL, NULL));
  return text;
}

char *plant(const char *layout, const char *sound, const char *planted, const char *path) {
  g_autofree char *name = g_strconcat(layout, ".c", NULL), *main_file = read_layout(name);
  g_autofree char *blocks = read_layout("blocks.h"), *links = read_layout("links.h");
  g_autoptr(GString) text = g_string_new(main_file);
  g_string_replace(text, "#include \"blocks.h\"", blocks, 1);
  g_string_replace(text, "#include \"links.h\"", links, 1);
  if (sound)
    assert_int_equal(g_string_replace(text, sound, planted, 0), 1);
  return g_strdup_printf("mkdir -p \"$(dirname '%s')\"; cat >'%s' <<'END'\n%sEND\n", path, path,
                         text->str);
}
