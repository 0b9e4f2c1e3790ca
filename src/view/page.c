#include "page.h"

#include "encode.h"

#include "io/message.h"
#include "io/paths.h"

/* The line of a template that the style sheet, the scripts and the data replace. */
#define INSERTION_POINT "<!-- snug puts the style sheet, the scripts and the data here. -->"

/* Takes the JSON over. With no "<" in it, no user's text can end the element. */
static void append_json_script(const char *attributes, json_t *json, GString *page) {
  g_autofree char *text = json_dumps(json, JSON_COMPACT);
  g_autoptr(GString) escaped = g_string_new(text);
  g_string_replace(escaped, "<", "\\u003c", 0);
  g_string_append_printf(page, "<script %s>%s</script>\n", attributes, escaped->str);
  json_decref(json);
}

static char *read_source(const char *folder, const char *name, GError **error) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  char *text = NULL;
  g_file_get_contents(path, &text, NULL, error);
  return text;
}

/* Each style sheet and script becomes a data URL; an import map gives the scripts their names. */
static bool append_sources(const char *folder, GString *page, GError **error) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
  json_t *imports = json_object();
  for (const char *name; !*error && (name = g_dir_read_name(listing));) {
    g_autofree char *text = read_source(folder, name, error);
    g_autofree char *encoded = text ? g_base64_encode((guchar *)text, strlen(text)) : NULL;
    g_autofree char *specifier = g_strconcat("view/", name, NULL);
    if (text && g_str_has_suffix(name, ".css"))
      g_string_append_printf(page, "<link rel=\"stylesheet\" href=\"data:text/css;base64,%s\">\n",
                             encoded);
    else if (text && g_str_has_suffix(name, ".js"))
      json_object_set_new(imports, specifier,
                          json_sprintf("data:text/javascript;base64,%s", encoded));
  }
  append_json_script("type=\"importmap\"", json_pack("{so}", "imports", imports), page);
  return !*error;
}

/* Takes `data` over. `id` is that of the element that holds it. */
static GString *render(const char *template, const char *script, const char *id, json_t *data) {
  g_autofree char *attributes = g_strdup_printf("type=\"application/json\" id=\"%s\"", id);
  g_autoptr(GString) payload = g_string_new(NULL);
  append_json_script(attributes, data, payload);
  g_autofree char *folder = paths_data("view");
  if (!folder)
    return NULL;
  g_autoptr(GError) error = NULL;
  g_autofree char *html = read_source(folder, template, &error);
  g_autoptr(GString) contents = g_string_new(NULL);
  if (!html || !append_sources(folder, contents, &error)) {
    fail("%s", error->message);
    return NULL;
  }
  g_string_append_printf(contents, "<script type=\"module\">import \"view/%s\";</script>\n%s",
                         script, payload->str);
  GString *page = g_string_new(html);
  g_string_replace(page, INSERTION_POINT, contents->str, 1);
  return page;
}

GString *page_render(const heap_history *history, const lab_rules *rules) {
  return render("page.html", "main.js", "history", encode_history(history, rules));
}

GString *page_render_profile(const heap_profile *profile, measure opening) {
  return render("profile.html", "profile.js", "profile", encode_profile(profile, opening));
}
