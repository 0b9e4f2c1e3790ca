#include "default_traces.h"

#include "io/message.h"

static const char *const default_traces[RULES_COUNT] = {
    [RULES_CLASSIC] = "amptjp-bal cccp-bal cp-decl-bal expr-bal coalescing-bal random-bal "
                      "random2-bal binary-bal binary2-bal realloc-bal realloc2-bal",
    [RULES_2012] = "alaska amptjp bash boat cccp chrome coalesce-big coalescing-bal corners "
                   "cp-decl exhaust firefox firefox-reddit hostname login lrucd ls malloc "
                   "malloc-free needle nlydf perl qyqyc random random2 rm rulsr seglist short2",
    [RULES_MODERN] = "syn-array-short syn-struct-short syn-string-short syn-mix-short ngram-fox1 "
                     "syn-mix-realloc bdd-aa4 bdd-aa32 bdd-ma4 bdd-nq7 cbit-abs cbit-parity "
                     "cbit-satadd cbit-xyz ngram-gulliver1 ngram-gulliver2 ngram-moby1 "
                     "ngram-shake1 syn-array syn-mix syn-string syn-struct syn-array-scaled "
                     "syn-string-scaled syn-struct-scaled syn-mix-scaled",
};

bool default_traces_add(GStrvBuilder *paths, const char *from, const lab_rules *rules) {
  g_auto(GStrv) names = g_strsplit(default_traces[rules->generation], " ", -1);
  g_autoptr(GString) missing = g_string_new(NULL);
  bool has_any = false;
  for (char **name = names; *name; name++) {
    g_autofree char *file = g_strconcat(*name, ".rep", NULL);
    g_autofree char *path = g_build_filename(from, file, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
      g_strv_builder_add(paths, path);
      has_any = true;
    } else {
      g_string_append_printf(missing, " %s", file);
    }
  }
  if (has_any && missing->len)
    note("%s lacks these of the %s driver's traces:%s", from, rules->name, missing->str);
  return has_any;
}
