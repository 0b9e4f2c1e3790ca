/* Lists a folder. */
#ifndef SNUG_IO_FOLDER_H
#define SNUG_IO_FOLDER_H

#include <glib.h>

/* The paths in a folder, sorted; none if it cannot be read, which sets `error`. Hidden files are
 * left out: macOS puts a binary "._NAME" beside each file that it archives. */
GPtrArray *folder_list(const char *path, GError **error);

#endif
