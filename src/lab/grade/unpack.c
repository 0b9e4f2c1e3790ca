#include "unpack.h"

#include "io/output.h"
#include "lab/solution/source.h"
#include "lab/solution/toolchain.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>

/* Enough for the archive of a whole class; they stop one that unpacks without end. */
enum { MAX_UNPACKED_MIB = 1024, MAX_ENTRIES = 100000 };

bool is_archive(const char *path) {
  return source_has("(?i)\\.(zip|tar|tgz|tbz2?|txz|7z|rar|tar\\.(gz|bz2|xz|zst))$", path) &&
         g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* A file whose contents are left out still appears, empty, so that it can get a row. */
static bool needs_contents(const char *name) {
  return !source_has("(?i)\\.(rep|o|so|pdf|png|jpg)$|(^|/)\\.git/", name);
}

static char *copy_entry(struct archive *reader, const char *path, bool with_contents,
                        size_t *room) {
  g_autofree char *parent = g_path_get_dirname(path);
  FILE *file = g_mkdir_with_parents(parent, 0700) == 0 ? fopen(path, "we") : NULL;
  if (!file)
    return g_strdup(g_strerror(errno));
  char bytes[BUFSIZ];
  la_ssize_t count = 0;
  while (with_contents && *room && (count = archive_read_data(reader, bytes, sizeof bytes)) > 0)
    *room -= fwrite(bytes, 1, MIN(*room, (size_t)count), file);
  bool has_failed = ferror(file);
  if (fclose(file) != 0 || has_failed)
    return g_strdup(g_strerror(errno));
  if (!*room)
    return g_strdup_printf("it holds over %d MiB", MAX_UNPACKED_MIB);
  return count < 0 ? g_strconcat("it is damaged: ", archive_error_string(reader), NULL) : NULL;
}

/* Returns why it failed, or NULL. */
static char *copy_entries(struct archive *reader, const char *folder) {
  size_t room = (size_t)MAX_UNPACKED_MIB << 20;
  for (unsigned count = 0; count < MAX_ENTRIES; count++) {
    struct archive_entry *entry;
    int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF)
      return NULL;
    if (status < ARCHIVE_WARN)
      return g_strconcat("it is damaged: ", archive_error_string(reader), NULL);
    const char *name = archive_entry_pathname(entry);
    if (!name)
      return g_strdup("a name in it is not in this locale's encoding");
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
      continue;
    /* Resolved against the root, a name with ".." cannot leave the folder. */
    g_autofree char *inside = g_canonicalize_filename(name, "/");
    g_autofree char *path = g_build_filename(folder, inside, NULL);
    char *reason = copy_entry(reader, path, needs_contents(inside), &room);
    if (reason)
      return reason;
  }
  return g_strdup_printf("it holds over %d files", MAX_ENTRIES);
}

char *unpack_archive(const char *path, char **reason) {
  output_protect(path);
  g_autofree char *cause = NULL, *folder = toolchain_new_folder(&cause);
  struct archive *reader = archive_read_new();
  archive_read_support_filter_all(reader);
  archive_read_support_format_tar(reader);
  archive_read_support_format_zip(reader);
  archive_read_support_format_7zip(reader);
  archive_read_support_format_rar(reader);
  archive_read_support_format_rar5(reader);
  if (folder)
    cause = archive_read_open_filename(reader, path, BUFSIZ) == ARCHIVE_OK
                ? copy_entries(reader, folder)
                : g_strconcat("", archive_error_string(reader), NULL);
  archive_read_free(reader);
  if (!cause)
    return g_steal_pointer(&folder);
  *reason = g_strconcat("the archive cannot be read: ", cause, NULL);
  return NULL;
}
