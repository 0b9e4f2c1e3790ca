#include "plant.h"

#include "cli/shell.h"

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

void assert_planted_at(const char *layout, const char *sound, const char *planted,
                       const char *script, int status, const char *out, const char *err,
                       const char *file, int line) {
  g_autofree char *solution = plant(layout, sound, planted, "mm.c");
  g_autofree char *whole = g_strconcat(
      solution, "printf 'a 0 100\\na 1 300\\nf 0\\nr 1 400\\nf 1\\n' >short.rep\n", script, NULL);
  assert_shell_at(whole, status, out, err, file, line);
}
