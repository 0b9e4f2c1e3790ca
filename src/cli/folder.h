/* Lists a folder, and makes the command's own temporary one. */
#ifndef SNUG_CLI_FOLDER_H
#define SNUG_CLI_FOLDER_H

#include <glib.h>

/* The paths in a folder, sorted; none if it cannot be read, which sets `error`. Hidden files are
 * left out: macOS puts a binary "._NAME" beside each file that it archives. */
GPtrArray *folder_list(const char *path, GError **error);

/* The absolute path of a folder that lasts as long as the command, or NULL on failure. May be
 * called from several threads. */
const char *folder_temporary(GError **error);

#endif
