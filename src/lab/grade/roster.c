#include "roster.h"

#include "io/folder.h"
#include "io/message.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

/* Folders below a submission's own in which its mm.c may lie. It also ends a circle of links. */
enum { MAX_DEPTH = 4 };

/* Without the folder that macOS adds to an archive. */
static GPtrArray *entries_of(const char *path) {
  GPtrArray *entries = folder_list(path, NULL);
  for (unsigned i = entries->len; i-- > 0;)
    if (g_str_has_suffix(entries->pdata[i], "/__MACOSX"))
      g_ptr_array_remove_index(entries, i);
  return entries;
}

static bool is_folder(const char *path) {
  return g_file_test(path, G_FILE_TEST_IS_DIR);
}

static bool holds(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Adds each mm.c that lies exactly `depth` folders down. */
static void find_at_depth(GPtrArray *found, const char *folder, int depth) {
  if (depth == 0 && holds(folder, "mm.c"))
    g_ptr_array_add(found, g_build_filename(folder, "mm.c", NULL));
  g_autoptr(GPtrArray) entries = depth ? entries_of(folder) : NULL;
  for (unsigned i = 0; entries && i < entries->len; i++)
    find_at_depth(found, entries->pdata[i], depth - 1);
}

/* Those that are nearest to the top. */
static GPtrArray *find_solutions(const char *folder) {
  GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
  for (int depth = 0; depth <= MAX_DEPTH && found->len == 0; depth++)
    find_at_depth(found, folder, depth);
  return found;
}

static void submission_free(submission *self) {
  g_clear_pointer(&self->subject, solution_free);
  g_clear_pointer(&self->evaluated, evaluation_free);
  g_free(self->name);
  g_free(self->path);
  g_free(self->reason);
  g_free(self->remark);
  g_free(self);
}

static gboolean has_name(const void *each, const void *name) {
  return g_str_equal(((const submission *)each)->name, name);
}

static char *unique_name(GPtrArray *roster, const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autofree char *base = g_filename_display_basename(absolute);
  char *name = g_strdup(base);
  for (unsigned copy = 2; g_ptr_array_find_with_equal_func(roster, name, has_name, NULL); copy++) {
    g_free(name);
    name = g_strdup_printf("%s (%u)", base, copy);
  }
  return name;
}

static void add_submission(GPtrArray *roster, const char *path, const lab_settings *settings) {
  g_autoptr(GPtrArray) found = is_folder(path) ? find_solutions(path) : NULL;
  submission *self = g_new0(submission, 1);
  self->name = unique_name(roster, path);
  self->path = g_strdup(found && found->len == 1 ? found->pdata[0] : path);
  self->overfit = NAN;
  g_autoptr(GError) error = NULL;
  if (found && found->len != 1)
    self->reason =
        g_strdup(found->len ? "the folder has more than one mm.c" : "the folder has no mm.c");
  else if (!(self->subject = solution_open(self->path, settings, &error)))
    self->reason = g_strdup(error->message);
  g_ptr_array_add(roster, self);
}

static bool is_loose_solution(const char *path) {
  return g_str_has_suffix(path, ".c");
}

/* Whether a folder holds a class's submissions, and is not itself a submission. If the user named
 * other operands too, it must hold at least two. */
static bool is_class(const char *path, bool stands_alone) {
  if (!is_folder(path) || holds(path, "mm.c") || holds(path, "mdriver.c"))
    return false;
  g_autoptr(GPtrArray) found = find_solutions(path);
  g_autoptr(GPtrArray) entries = entries_of(path);
  unsigned count = found->len;
  for (unsigned i = 0; i < entries->len; i++)
    count += is_loose_solution(entries->pdata[i]);
  return count > (stands_alone ? 0 : 1);
}

GPtrArray *roster_find(char **operands, const lab_settings *settings) {
  g_autoptr(GPtrArray) roster = g_ptr_array_new_with_free_func((GDestroyNotify)submission_free);
  for (char **operand = operands; *operand; operand++) {
    if (access(*operand, F_OK) != 0) {
      fail("%s: %s", *operand, g_strerror(errno));
      return NULL;
    }
    if (!is_class(*operand, !operands[1])) {
      add_submission(roster, *operand, settings);
      continue;
    }
    g_autoptr(GPtrArray) entries = entries_of(*operand);
    for (unsigned i = 0; i < entries->len; i++)
      if (is_folder(entries->pdata[i]) || is_loose_solution(entries->pdata[i]))
        add_submission(roster, entries->pdata[i], settings);
  }
  return g_steal_pointer(&roster);
}

const lab_rules *roster_rules(const GPtrArray *roster) {
  unsigned votes[RULES_COUNT] = {0};
  rules_generation winner = RULES_CLASSIC;
  for (unsigned i = 0; i < roster->len; i++) {
    const solution *subject = ((const submission *)roster->pdata[i])->subject;
    if (subject && ++votes[subject->generation->generation] > votes[winner])
      winner = subject->generation->generation;
  }
  return &rules_table[winner];
}
