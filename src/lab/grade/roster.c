#include "roster.h"

#include "io/message.h"
#include "lab/solution/source.h"
#include "unpack.h"

#include <errno.h>
#include <unistd.h>

/* Autolab names each upload ADDRESS_VERSION_FILE. */
#define AUTOLAB_STUDENT "^(.+@[^_]+)_[0-9]+_."
#define AUTOLAB_VERSION "^.+@[^_]+_([0-9]+)_."

static bool is_folder(const char *path) {
  return g_file_test(path, G_FILE_TEST_IS_DIR);
}

static bool holds(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

static gboolean has_name(const void *each, const void *name) {
  return g_str_equal(((const submission *)each)->name, name);
}

static char *unique_name(GPtrArray *roster, const char *base) {
  char *name = g_strdup(base);
  for (unsigned copy = 2; g_ptr_array_find_with_equal_func(roster, name, has_name, NULL); copy++) {
    g_free(name);
    name = g_strdup_printf("%s (%u)", base, copy);
  }
  return name;
}

/* A file or folder that is to be graded. */
typedef struct entry {
  char *path, *shown;
  char *name;       /* of the file, or for Autolab of the student */
  guint64 version;  /* for Autolab; else 0 */
  unsigned uploads; /* that it stands for */
} entry;

static void entry_clear(void *data) {
  entry *self = data;
  g_free(self->path);
  g_free(self->shown);
  g_free(self->name);
}

/* Of one student's numbered versions, only the last is kept. */
static void add_entry(GArray *entries, const char *path, const char *shown) {
  g_autofree char *absolute = g_canonicalize_filename(shown, NULL);
  g_autofree char *base = g_filename_display_basename(absolute);
  g_auto(GStrv) student = source_matches(AUTOLAB_STUDENT, base);
  g_auto(GStrv) version = source_matches(AUTOLAB_VERSION, base);
  entry added = {g_strdup(path), g_strdup(shown), g_strdup(*student ? *student : base),
                 *version ? g_ascii_strtoull(*version, NULL, 10) : 0, 1};
  for (unsigned i = 0; added.version && i < entries->len; i++) {
    entry *kept = &g_array_index(entries, entry, i);
    if (!kept->version || kept->version == added.version || !g_str_equal(kept->name, added.name))
      continue;
    added.uploads = ++kept->uploads;
    bool is_later = added.version > kept->version;
    entry_clear(is_later ? kept : &added);
    if (is_later)
      *kept = added;
    return;
  }
  g_array_append_val(entries, added);
}

/* What a teacher or a course system keeps beside the submissions. */
static bool is_paperwork(const char *path) {
  return !is_folder(path) && source_has("(?i)\\.(csv|json|ya?ml|h)$|/README[^/]*$", path);
}

/* Whether a folder holds a class's submissions, and is not itself a submission. If the user named
 * other operands too, it must hold at least two. */
static bool is_class(const char *path, bool stands_alone) {
  if (!is_folder(path) || holds(path, "mm.c") || holds(path, "mdriver.c") ||
      (holds(path, "Makefile") && (holds(path, "src") || holds(path, "allocator.h"))))
    return false;
  g_autoptr(GPtrArray) found = submission_solutions(path);
  g_autoptr(GPtrArray) entries = submission_entries(path);
  unsigned count = found->len;
  for (unsigned i = 0; i < entries->len; i++) {
    g_autoptr(GPtrArray) inner = submission_entries(entries->pdata[i]);
    count += g_str_has_suffix(entries->pdata[i], ".c") || is_archive(entries->pdata[i]);
    for (unsigned j = 0; !found->len && j < inner->len; j++)
      count += is_archive(inner->pdata[j]);
  }
  return count > (stands_alone ? 0 : 1);
}

static void add_class(GArray *entries, const char *folder, const char *shown_folder) {
  g_autoptr(GPtrArray) paths = submission_entries(folder);
  /* An archive of a class usually has one folder at its top. */
  bool is_wrapped = paths->len == 1 && folder != shown_folder && is_class(paths->pdata[0], false);
  for (unsigned i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autofree char *shown = g_build_filename(shown_folder, path + strlen(folder), NULL);
    if (is_wrapped)
      add_class(entries, path, shown);
    else if (is_paperwork(path))
      note("%s is not taken for a submission", shown);
    else
      add_entry(entries, path, shown);
  }
}

static void add_operand(GArray *entries, const char *operand, bool stands_alone) {
  /* An archive that cannot be read becomes a submission, whose row says why. */
  g_autofree char *reason = NULL;
  g_autofree char *unpacked =
      stands_alone && is_archive(operand) ? unpack_archive(operand, &reason) : NULL;
  if (unpacked && is_class(unpacked, false))
    add_class(entries, unpacked, operand);
  else if (is_class(operand, stands_alone))
    add_class(entries, operand, operand);
  else
    add_entry(entries, operand, operand);
  if (stands_alone && holds(operand, "mm.c"))
    note("%s has an mm.c of its own, so all of it is taken for one submission", operand);
}

GPtrArray *roster_find(char **operands, const lab_settings *settings) {
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(entry));
  g_array_set_clear_func(entries, entry_clear);
  for (char **operand = operands; *operand; operand++) {
    if (access(*operand, F_OK) != 0) {
      fail("%s: %s", *operand, g_strerror(errno));
      return NULL;
    }
    add_operand(entries, *operand, !operands[1]);
  }
  GPtrArray *roster = g_ptr_array_new_with_free_func((GDestroyNotify)submission_free);
  for (unsigned i = 0; i < entries->len; i++) {
    const entry *each = &g_array_index(entries, entry, i);
    submission *added = submission_new(each->path, each->shown, settings);
    added->name = unique_name(roster, each->name);
    if (each->uploads > 1)
      added->version = g_strdup_printf("version %" G_GUINT64_FORMAT ", the last of %u",
                                       each->version, each->uploads);
    g_ptr_array_add(roster, added);
  }
  return roster;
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
