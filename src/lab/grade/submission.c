#include "submission.h"

#include "io/folder.h"
#include "io/text.h"
#include "lab/solution/source.h"
#include "unpack.h"

#include <math.h>
#include <stdlib.h>

enum {
  /* Folders below a submission's own in which its mm.c may lie. It also ends a circle of links. */
  MAX_DEPTH = 4,
  /* Archives within archives. */
  MAX_NESTING = 2,
};

/* What courses call the solution, in the order in which they are looked for. */
static const char *const solution_names[] = {"/mm\\.c$", "/sfmm\\.c$", "/allocator\\.c$",
                                             "/explicit\\.c$", "/(ft_)?malloc\\.c$"};

GPtrArray *submission_entries(const char *folder) {
  GPtrArray *entries = folder_list(folder, NULL);
  for (unsigned i = entries->len; i-- > 0;)
    if (g_str_has_suffix(entries->pdata[i], "/__MACOSX"))
      g_ptr_array_remove_index(entries, i);
  return entries;
}

/* Adds each match that lies exactly `depth` folders down. */
static void find_at_depth(GPtrArray *found, const char *folder, const char *pattern, int depth) {
  g_autoptr(GPtrArray) entries = submission_entries(folder);
  for (unsigned i = 0; i < entries->len; i++) {
    if (depth)
      find_at_depth(found, entries->pdata[i], pattern, depth - 1);
    else if (source_has(pattern, entries->pdata[i]))
      g_ptr_array_add(found, g_strdup(entries->pdata[i]));
  }
}

GPtrArray *submission_solutions(const char *folder) {
  GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < G_N_ELEMENTS(solution_names); i++)
    for (int depth = 0; depth <= MAX_DEPTH && found->len == 0; depth++)
      find_at_depth(found, folder, solution_names[i], depth);
  return found;
}

/* The archive in a folder that has exactly one, or NULL. */
static char *only_archive(const char *folder) {
  g_autoptr(GPtrArray) entries = submission_entries(folder);
  for (unsigned i = entries->len; i-- > 0;)
    if (!is_archive(entries->pdata[i]))
      g_ptr_array_remove_index(entries, i);
  return entries->len == 1 ? g_strdup(entries->pdata[0]) : NULL;
}

/* A link may lead to another student's work. */
static bool lies_within(const char *path, const char *folder) {
  g_autofree char *real = realpath(path, NULL), *top = realpath(folder, NULL);
  return !real || (top && g_str_has_prefix(real, top) && real[strlen(top)] == '/');
}

static void open_file(submission *self, const char *root, const char *path,
                      const lab_settings *settings) {
  g_autoptr(GError) error = NULL;
  self->subject = solution_open_in(root, path, settings, &error);
  if (self->subject)
    return;
  g_autoptr(GString) reason = g_string_new(error->message);
  g_string_replace(reason, path, self->path, 1);
  self->reason = g_strdup(reason->str);
}

static void descend(submission *self, const char *folder, const char *inner) {
  g_autofree char *outer = self->path;
  self->path = g_build_filename(outer, inner + strlen(folder), NULL);
}

static void open_any(submission *self, const char *path, const lab_settings *settings,
                     int nesting) {
  g_autofree char *unpacked = is_archive(path) ? unpack_archive(path, &self->reason) : NULL;
  const char *folder = unpacked ? unpacked : path, *kind = unpacked ? "archive" : "folder";
  if (self->reason)
    return;
  if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
    open_file(self, path, path, settings);
    return;
  }
  g_autoptr(GPtrArray) found = submission_solutions(folder);
  g_autofree char *archive = !found->len && nesting < MAX_NESTING ? only_archive(folder) : NULL;
  const char *inner = found->len == 1 ? found->pdata[0] : archive;
  if (!inner) {
    self->reason = g_strdup_printf("the %s has %s mm.c", kind, found->len ? "more than one" : "no");
    return;
  }
  descend(self, folder, inner);
  if (!lies_within(inner, folder))
    self->reason = g_strdup("it is a link to a file outside the submission");
  else if (archive)
    open_any(self, archive, settings, nesting + 1);
  else
    open_file(self, folder, inner, settings);
}

submission *submission_new(const char *path, const char *shown, const lab_settings *settings) {
  submission *self = g_new0(submission, 1);
  self->path = g_strdup(shown);
  self->overfit = NAN;
  open_any(self, path, settings, 0);
  return self;
}

points submission_points(const submission *self) {
  if (!self->evaluated || (self->reason && !self->subject->settings->gives_partial_credit))
    return (points){0};
  const scorecard *card = self->evaluated->card;
  return points_partial(scorecard_points(card), card->count, card->rules, card->reference_kops);
}

char *submission_note(const submission *self) {
  const evaluation *passed = self->reason ? NULL : self->evaluated;
  const char *remarks[] = {self->reason,
                           passed ? passed->remark : NULL,
                           passed && passed->is_lucky ? EVALUATION_LUCK : NULL,
                           self->remark,
                           self->version,
                           passed && passed->is_noisy ? "timed on a noisy machine" : NULL};
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(remarks); i++)
    if (remarks[i])
      g_string_append_printf(text, "%s%s", text->len ? "; " : "", remarks[i]);
  g_autofree char *shown = submission_shown_text(self, text->str);
  return text_line(shown, strlen(shown));
}

char *submission_shown_text(const submission *self, const char *text) {
  GString *shown = g_string_new(text);
  if (self->subject)
    g_string_replace(shown, self->subject->path, self->path, 0);
  return g_string_free(shown, FALSE);
}

void submission_free(submission *self) {
  g_clear_pointer(&self->evaluated, evaluation_free);
  g_clear_pointer(&self->subject, solution_free);
  g_free(self->name);
  g_free(self->path);
  g_free(self->reason);
  g_free(self->version);
  g_free(self->remark);
  g_free(self->diagnosis);
  g_free(self);
}
